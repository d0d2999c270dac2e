// What the product has asked of the stand-in, and which of its calls are to fail.
#pragma once

#include <atomic>
#include <string>

namespace sim {

// X(name): what can be leaked.
#define SIM_RESOURCES(X)                                                                           \
  X(allocations)                                                                                   \
  X(host_allocations)                                                                              \
  X(streams)                                                                                       \
  X(events) X(graphs) X(modules) X(linkers) X(programs) X(contexts) X(pushed_contexts) X(gl_buffers)

struct Ledger {
#define SIM_DECLARE(name) std::atomic<long> name;
  SIM_RESOURCES(SIM_DECLARE)
#undef SIM_DECLARE
  std::atomic<long> graph_nodes, graph_edges, graph_roots; // of the last to be instantiated
  std::atomic<long> refusals; // calls that were wrong, as opposed to made to fail
};

extern Ledger ledger;

struct Failure {
  std::string call; // only entry points whose names start with this are counted
  long after = 0;   // how many succeed first
  long times = 0;   // how many then fail
  int code = 0;
};

// Replaces the planned failure. Returns the first entry point that the old plan failed, or NULL.
const char *plan_failure(const Failure &failure);

// Counts a call, and gives the code that it must fail with, or 0.
int planned_result(const char *call);

// How many calls were made to entry points whose names start with `prefix`.
long count_calls(const char *prefix);

// Says on standard error why a call was wrong, since a code alone is hard to debug. Returns `code`.
[[gnu::format(printf, 2, 3)]] int refuse(int code, const char *format, ...);

} // namespace sim
