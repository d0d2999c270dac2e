// What a graph knows of an allocation of the memory that it reads or writes.
#pragma once

#include "runtime/graph.h"

struct gp_use {
  gp_memory *memory;
  gp_allocation *allocation; // NULL if the memory is empty
  bool is_written, is_read_first;
  bool awaited_launch; // the memory did, as the graph was recorded
  gp_use *next;        // the one made before it

  // While the graph is being recorded.
  const gp_graph *graph;
  gp_history history;
  gp_use *hidden;     // the allocation's `recorded` before this one
  gp_use *next_spare; // among a call's allocations, and then among the recording's scratch
};

// NULL once the call has failed.
gp_graph *gp_graph_new(gp_context *context);
