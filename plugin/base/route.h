// What one rank sends to another in an exchange, and what it receives from it. A list of them, one
// for each rank, is made in lua/gpuprim/mpi/transport.lua.
#pragma once

#include <stdint.h>

// All in bytes. The places count from the start of the memory that is sent, and that is filled.
typedef struct gp_route {
  int64_t sent_at, sent, received_at, received;
} gp_route;
