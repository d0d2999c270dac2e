// The part of NCCL that sends and receives. It is opened on first use, so the build needs none of
// it.
#pragma once

#include <stddef.h>

typedef struct gp_nccl_id {
  char bytes[128];
} gp_nccl_id;

enum { GP_NCCL_SUCCESS = 0, GP_NCCL_BYTE = 0 };

struct ncclComm;
struct CUstream_st;

// X(result, name after "nccl", parameters)
#define GP_NCCL_FUNCTIONS(X)                                                                       \
  X(const char *, GetErrorString, (int))                                                           \
  X(int, GetUniqueId, (gp_nccl_id *))                                                              \
  X(int, CommInitRank, (struct ncclComm **, int, gp_nccl_id, int))                                 \
  X(int, GroupStart, (void))                                                                       \
  X(int, GroupEnd, (void))                                                                         \
  X(int, Send, (const void *, size_t, int, int, struct ncclComm *, struct CUstream_st *))          \
  X(int, Recv, (void *, size_t, int, int, struct ncclComm *, struct CUstream_st *))

typedef struct gp_nccl {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define GP_DECLARE(result, name, parameters) result(*name) parameters;
  GP_NCCL_FUNCTIONS(GP_DECLARE)
#undef GP_DECLARE
} gp_nccl;

// NULL if it is not installed.
const gp_nccl *gp_nccl_open(void);
