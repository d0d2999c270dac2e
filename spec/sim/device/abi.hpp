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

// A note is an instruction that does nothing, and holds its kind above a number. That is a kernel's
// launch bounds, or the fewest threads that its blocks may have above 11 bits of the most.
enum class Note { threads = 0x16d, bounds };
constexpr int note_bits = 22;

constexpr int misaligned_address = 716, invalid_address_space = 717;

struct Kernel {
  void (*run)(void *const *arguments);
  Machine **machine;
  unsigned argument_count;
  const unsigned *argument_bytes;
};

// A program has one for each name that the compiler was asked about, and then an empty one, in an
// array named gp_sim_exports.
struct Export {
  const void *address;
  const Kernel *kernel; // empty for a variable
};

} // namespace gp_sim
