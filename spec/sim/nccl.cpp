// A stand-in for NCCL's sends and receives, over MPI and the stand-in driver. It takes its ranks to
// be those of MPI_COMM_WORLD.
extern "C" {
#include "cuda/nccl.h"
#include "cuda/driver.h"
}

#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <mpi.h>
#include <unistd.h>
#include <vector>

struct ncclComm {
  MPI_Comm ranks;
  cu_context context;
};

namespace {

constexpr int SYSTEM_ERROR = 2, INVALID_USAGE = 5;

struct Transfer {
  bool sends;
  cu_pointer address;
  int peer;
  ncclComm *link;
  cu_stream stream;
  std::vector<char> bytes;
};

std::vector<Transfer> group;
bool is_in_group;
int links_left = 4; // as each real one takes much of the GPU's memory

// NCCL connects two ranks only when they first exchange, so it can fail at "start" or "move".
bool fails_at(const char *step) {
  const char *chosen = getenv("GPUPRIM_SIM_NCCL_FAILS");
  return chosen && strcmp(chosen, step) == 0;
}

const gp_driver &driver() {
  static const gp_driver functions = [] {
    gp_driver found{};
    auto *find = reinterpret_cast<int (*)(const char *, void *, int, uint64_t, int *)>(
        dlsym(dlopen(getenv("GPUPRIM_LIBCUDA"), RTLD_NOW), "cuGetProcAddress_v2"));
#define SIM_FIND(name, parameters) find("cu" #name, &found.name, GP_DRIVER_ABI, 0, nullptr);
    GP_DRIVER_FUNCTIONS(SIM_FIND)
    return found;
  }();
  return functions;
}

cu_context current_context() {
  cu_context context = nullptr;
  driver().CtxGetCurrent(&context);
  return context;
}

int post(bool sends, const void *address, size_t bytes, int peer, ncclComm *link,
         cu_stream stream) {
  cu_context owner = nullptr;
  driver().StreamGetCtx(stream, &owner);
  if (!is_in_group || owner != link->context) return INVALID_USAGE;
  group.push_back(
      {sends, reinterpret_cast<uintptr_t>(address), peer, link, stream, std::vector<char>(bytes)});
  return GP_NCCL_SUCCESS;
}

} // namespace

extern "C" {

const char *ncclGetErrorString(int result) {
  return result == INVALID_USAGE ? "invalid usage" : "unhandled system error";
}

int ncclGetUniqueId(gp_nccl_id *id) {
  for (char &byte : id->bytes) byte = char(getpid() * (&byte - id->bytes));
  return GP_NCCL_SUCCESS;
}

int ncclCommInitRank(ncclComm **link, int size, gp_nccl_id id, int rank) {
  if (fails_at("start") || links_left-- <= 0) return SYSTEM_ERROR;
  MPI_Comm ranks = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &ranks);
  int true_size = 0, true_rank = 0;
  MPI_Comm_size(ranks, &true_size);
  MPI_Comm_rank(ranks, &true_rank);
  gp_nccl_id first = id;
  MPI_Bcast(&first, sizeof first, MPI_BYTE, 0, ranks);
  if (size != true_size || rank != true_rank || memcmp(&first, &id, sizeof id) != 0 ||
      !current_context())
    return INVALID_USAGE;
  *link = new ncclComm{ranks, current_context()};
  return GP_NCCL_SUCCESS;
}

// The real one too waits for the other ranks of its machine.
int ncclCommAbort(ncclComm *link) {
  MPI_Barrier(link->ranks);
  delete link;
  return GP_NCCL_SUCCESS;
}

int ncclGroupStart() {
  is_in_group = true;
  return GP_NCCL_SUCCESS;
}

int ncclSend(const void *from, size_t bytes, int, int peer, ncclComm *link, cu_stream stream) {
  return post(true, from, bytes, peer, link, stream);
}

int ncclRecv(void *to, size_t bytes, int, int peer, ncclComm *link, cu_stream stream) {
  return post(false, to, bytes, peer, link, stream);
}

int ncclGroupEnd() {
  int failure = fails_at("move");
  if (failure) group.clear();
  std::vector<MPI_Request> requests(group.size());
  for (size_t k = 0; k < group.size(); k++) {
    auto &[sends, address, peer, link, stream, bytes] = group[k];
    if (sends) {
      failure |= driver().MemcpyDtoHAsync(bytes.data(), address, bytes.size(), stream);
      failure |= driver().StreamSynchronize(stream);
      MPI_Isend(bytes.data(), int(bytes.size()), MPI_BYTE, peer, 0, link->ranks, &requests[k]);
    } else {
      MPI_Irecv(bytes.data(), int(bytes.size()), MPI_BYTE, peer, 0, link->ranks, &requests[k]);
    }
  }
  for (MPI_Request &request : requests) MPI_Wait(&request, MPI_STATUS_IGNORE);
  for (auto &[sends, address, peer, link, stream, bytes] : group) {
    if (sends) continue;
    failure |= driver().MemcpyHtoDAsync(address, bytes.data(), bytes.size(), stream);
    failure |= driver().StreamSynchronize(stream);
  }
  group.clear();
  is_in_group = false;
  return failure ? SYSTEM_ERROR : GP_NCCL_SUCCESS;
}
}
