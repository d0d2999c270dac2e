// Stands in front of NVRTC, which it is linked against, and prints the PTX of every program.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int nvrtcGetPTXSize(void *program, size_t *size);
int nvrtcGetPTX(void *program, char *ptx);

int nvrtcDestroyProgram(void **program) {
  size_t size = 0;
  char *ptx = nvrtcGetPTXSize(*program, &size) == 0 && size > 0 ? malloc(size) : NULL;
  if (ptx && nvrtcGetPTX(*program, ptx) == 0) puts(ptx);
  free(ptx);
  int (*destroy)(void **) = (int (*)(void **))dlsym(RTLD_NEXT, "nvrtcDestroyProgram");
  return destroy(program);
}
