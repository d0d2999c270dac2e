// Fibers for x86-64. swapcontext makes a system call at each switch, which is too slow.
#pragma once

namespace sim {

// A suspended fiber is its stack pointer.
using Fiber = void *;

// `start` must never return.
Fiber make_fiber(char *stack_top, void (*start)());

extern "C" void sim_switch_fiber(Fiber *suspended, Fiber resumed);

} // namespace sim
