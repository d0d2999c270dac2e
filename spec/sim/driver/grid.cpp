// The schedule is as unkind as CUDA allows. Blocks start in any order, and some dawdle. A lane runs
// until it must wait, and so does its warp, which leaves the others far behind unless a barrier
// holds it. At each global atomic any resident thread may take over.
#include "grid.hpp"

#include "driver.hpp"
#include "fiber.hpp"
#include "mapping.hpp"
#include "traps.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <utility>

namespace sim {
namespace {

using gp_sim::Collective;
using gp_sim::Dim3;
using gp_sim::Exchange;

constexpr size_t stack_bytes = size_t(256) << 10, shared_capacity = size_t(1) << 20;

// Polls in a row, with nothing written or finished, after which the grid counts as hung.
constexpr long max_idle_polls = 20'000'000;

struct Warp {
  // Sets of lanes. A live lane is ready, at a collective, or at the block's barrier.
  unsigned live, ready, at_collective, at_barrier;
  unsigned first_lane; // lanes take turns from here, up or down
  bool descending;
  Collective collective;
  // A lane can be one collective ahead of those that have yet to read the last.
  Exchange exchanges[2];
  unsigned turn;
  Fiber fibers[32];
  Dim3 thread_indices[32];
};

// Room for one resident block. It is kept between launches, since stacks are slow to map.
struct Block {
  Mapping shared{shared_capacity, shared_capacity};
  std::deque<Mapping> stacks;
  Dim3 index;
  bool dawdles;
  unsigned ready_warps;
  unsigned live_threads, waiting_threads;
  int votes, last_votes;
  unsigned warp_count;
  Warp warps[32];
};

auto &block_pool = *new std::deque<Block>;
auto &resident = *new std::vector<Block *>;

const Launch *launch;
void *const *arguments;
uint64_t started_blocks, first_block;
bool blocks_descend;
long idle_polls;
cu_result outcome;

gp_sim::Machine machine;
Fiber host;
Block *block; // with `warp` and `machine.lane`, the running thread
Warp *warp;

Dim3 unflatten(uint64_t index, Dim3 size) {
  return {unsigned(index % size.x), unsigned(index / size.x % size.y),
          unsigned(index / size.x / size.y)};
}

// The first member of a set at or after `from`, going round.
unsigned next_member(unsigned set, unsigned from) {
  return __builtin_ctz(set >> from ? set >> from << from : set);
}

unsigned previous_member(unsigned set, unsigned from) {
  unsigned upto = set & ((2u << from) - 1);
  return 31 - __builtin_clz(upto ? upto : set);
}

[[noreturn]] void fault(int code, const char *what) {
  outcome = refuse(code, "%s, in thread %u of block %u", what, machine.thread_index.x,
                   machine.block_index.x);
  Fiber abandoned;
  sim_switch_fiber(&abandoned, host);
  __builtin_unreachable();
}

// Scheduling

void enter_block(Block *next) {
  block = next;
  machine.block_index = block->index;
  machine.shared_end = block->shared.end();
  machine.dynamic_shared = machine.shared_end - size_t(launch->dynamic_shared_bytes + 15) / 16 * 16;
  machine.static_shared = machine.dynamic_shared - launch->static_shared_bytes;
}

void choose_block() {
  do enter_block(resident[choose(resident.size())]);
  while (block->dawdles && choose(16) != 0);
}

void choose_warp() {
  if (!block->ready_warps)
    fault(ERROR_LAUNCH_TIMEOUT, "a deadlock between a barrier and a warp collective");
  warp = &block->warps[next_member(block->ready_warps, choose(block->warp_count))];
}

void resume_lane(Fiber *suspended, unsigned lane) {
  machine.lane = lane;
  machine.thread_index = warp->thread_indices[lane];
  if (suspended != &warp->fibers[lane]) sim_switch_fiber(suspended, warp->fibers[lane]);
}

void resume_anywhere(Fiber *suspended) {
  choose_block();
  choose_warp();
  resume_lane(suspended, next_member(warp->ready, choose(32)));
}

// Passes to another thread of this block, of this warp if possible.
void resume_nearby() {
  Fiber *suspended = &warp->fibers[machine.lane];
  if (!warp->ready) {
    block->ready_warps &= ~(1u << (warp - block->warps));
    choose_warp();
  }
  resume_lane(suspended, warp->descending ? previous_member(warp->ready, warp->first_lane)
                                          : next_member(warp->ready, warp->first_lane));
}

void pause_thread(bool polling) {
  idle_polls = polling ? idle_polls + 1 : 0;
  if (idle_polls > max_idle_polls) fault(ERROR_LAUNCH_TIMEOUT, "a wait that nothing will end");
  resume_anywhere(&warp->fibers[machine.lane]);
}

// Waiting. Threads that have returned are not waited for.

void release_warp_if_complete() {
  if (warp->at_collective != warp->live) return;
  warp->exchanges[warp->turn].lanes = warp->live;
  warp->turn ^= 1;
  warp->exchanges[warp->turn].nonzero = 0;
  warp->ready = std::exchange(warp->at_collective, 0);
}

void release_block_if_complete() {
  if (block->waiting_threads != block->live_threads) return;
  block->waiting_threads = 0;
  block->last_votes = std::exchange(block->votes, 0);
  for (unsigned k = 0; k < block->warp_count; k++) {
    Warp &released = block->warps[k];
    released.ready = std::exchange(released.at_barrier, 0);
    if (released.ready) block->ready_warps |= 1u << k;
  }
}

const Exchange &exchange(Collective kind, unsigned mask, unsigned long long value) {
  if (mask != ~0u) fault(ERROR_NOT_SUPPORTED, "a mask of part of a warp, which is not modelled");
  if (warp->at_collective && warp->collective != kind)
    fault(ERROR_ILLEGAL_INSTRUCTION, "lanes of one warp at different collectives");
  unsigned self = 1u << machine.lane;
  Exchange &shared = warp->exchanges[warp->turn];
  shared.values[machine.lane] = value;
  if (value) shared.nonzero |= self;
  warp->collective = kind;
  warp->ready &= ~self;
  warp->at_collective |= self;
  release_warp_if_complete();
  resume_nearby();
  return shared;
}

int barrier(int vote) {
  unsigned self = 1u << machine.lane;
  warp->ready &= ~self;
  warp->at_barrier |= self;
  block->votes += vote;
  if (++block->waiting_threads < block->live_threads) {
    resume_nearby();
  } else {
    release_block_if_complete();
    resume_anywhere(&warp->fibers[machine.lane]);
  }
  return block->last_votes;
}

// Starting and ending

void run_thread() {
  launch->kernel->run(arguments);
  idle_polls = 0;
  unsigned self = 1u << machine.lane;
  warp->live &= ~self;
  warp->ready &= ~self;
  if (--block->live_threads == 0) sim_switch_fiber(&warp->fibers[machine.lane], host);
  release_warp_if_complete();
  release_block_if_complete();
  resume_nearby();
}

void start_thread(unsigned thread) {
  // Fences for all would pass Linux's limit on mappings, and an overflow shows in any block.
  size_t fence = block == &block_pool.front() ? Mapping::page : 0;
  if (thread == block->stacks.size()) block->stacks.emplace_back(stack_bytes, fence);
  if (!block->stacks[thread].begin()) abort();
  // Staggered, or the tops of all stacks would compete for the same cache lines.
  char *top = block->stacks[thread].end() - size_t(thread % 32) * 64;
  Warp &owner = block->warps[thread / 32];
  owner.fibers[thread % 32] = make_fiber(top, run_thread);
  owner.thread_indices[thread % 32] = unflatten(thread, launch->block_size);
  owner.ready = owner.live |= 1u << thread % 32;
}

void start_block(Block &room) {
  uint64_t blocks = volume(launch->grid_size), order = started_blocks++;
  room.index = unflatten((first_block + (blocks_descend ? blocks - order : order)) % blocks,
                         launch->grid_size);
  room.dawdles = choose(4) == 0;
  room.live_threads = unsigned(volume(launch->block_size));
  room.waiting_threads = room.votes = 0;
  room.warp_count = (room.live_threads + 31) / 32;
  room.ready_warps = ~0u >> (32 - room.warp_count);
  for (unsigned k = 0; k < room.warp_count; k++) {
    room.warps[k] = {};
    room.warps[k].first_lane = choose(32);
    room.warps[k].descending = choose(2) != 0;
  }
  enter_block(&room);
  std::fill(machine.static_shared, machine.shared_end, char(poison));
  for (unsigned thread = 0; thread < room.live_threads; thread++) start_thread(thread);
  resident.push_back(&room);
}

// Copies the arguments to memory that is aligned for any type.
struct AlignedArguments {
  struct alignas(256) Chunk {
    char bytes[256];
  };

  explicit AlignedArguments(const std::vector<std::string> &values) {
    for (const std::string &value : values) {
      pointers.push_back(storage.emplace_back(value.size() / sizeof(Chunk) + 1).data());
      memcpy(pointers.back(), value.data(), value.size());
    }
  }

  std::deque<std::vector<Chunk>> storage;
  std::vector<void *> pointers;
};

} // namespace

int run_grid(const Launch &next) {
  AlignedArguments aligned(next.arguments);
  launch = &next;
  arguments = aligned.pointers.data();
  machine = {{},      {},      next.block_size, next.grid_size, 0,    nullptr, nullptr,
             nullptr, barrier, exchange,        pause_thread,   fault};
  *next.kernel->machine = &machine;
  uint64_t blocks = volume(next.grid_size);
  first_block = choose(unsigned(std::min<uint64_t>(blocks, ~0u)));
  blocks_descend = choose(2) != 0;
  started_blocks = idle_polls = outcome = 0;

  resident.clear();
  while (started_blocks < std::min<uint64_t>(blocks, next.resident_blocks)) {
    if (started_blocks == block_pool.size()) block_pool.emplace_back();
    start_block(block_pool[started_blocks]);
  }
  Traps traps(fault);
  while (!resident.empty()) {
    resume_anywhere(&host); // comes back when `block` has ended or faulted
    if (outcome) break;
    resident.erase(std::find(resident.begin(), resident.end(), block));
    if (started_blocks < blocks) start_block(*block);
  }
  launch = nullptr;
  arguments = nullptr;
  return outcome;
}

} // namespace sim
