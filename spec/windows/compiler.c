// A g++.exe for Wine, under which no real one runs. It has Linux's cross compiler do the work.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

int main(int count, char **given) {
  int (*run_on_linux)(char **, const char *) = NULL;
  const FARPROC found = GetProcAddress(LoadLibraryA(getenv("BRIDGE")), "run_on_linux");
  memcpy(&run_on_linux, &found, sizeof found);
  char *arguments[100] = {"env", "x86_64-w64-mingw32-g++"};
  if (!found || count > 90) return 2;
  memcpy(arguments + 2, given + 1, (size_t)count * sizeof *given);
  const int status = run_on_linux(arguments, "linux.log");
  FILE *log = fopen("linux.log", "rb");
  for (int byte; log && (byte = fgetc(log)) != EOF;)
    fputc(byte, stderr); // with Windows's line ends
  return status;
}
