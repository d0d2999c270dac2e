// What a compiled kernel and the stand-in driver know of each other.
#pragma once

namespace gp_sim {

struct Dim3 {
  unsigned x, y, z;
};

enum class Collective { sync, shuffle, ballot, match };

// What the lanes of a warp brought to one collective.
struct Exchange {
  unsigned long long values[32];
  unsigned lanes;   // those that took part
  unsigned nonzero; // those whose value was not zero
};

// The running thread's view of the GPU. The driver updates it whenever it switches threads.
struct Machine {
  Dim3 thread_index, block_index, block_size, grid_size;
  unsigned lane;
  char *static_shared, *dynamic_shared, *shared_end;

  int (*barrier)(int vote); // gives how many threads of the block voted
  const Exchange &(*exchange)(Collective kind, unsigned mask, unsigned long long value);
  void (*pause)(bool polling); // lets any other thread of the grid run
  void (*fault)(int code, const char *what);
};

// Above two 11-bit numbers: the fewest and most threads that a kernel's blocks may have.
constexpr unsigned threads_note = 0x5b400000;

constexpr int misaligned_address = 716, invalid_address_space = 717;

// A module exports one for each kernel, as "gp_sim_" and the kernel's name.
struct Kernel {
  void (*run)(void *const *arguments);
  Machine **machine;
  unsigned max_threads;
  unsigned argument_count;
  const unsigned *argument_bytes;
};

} // namespace gp_sim
