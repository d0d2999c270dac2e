// Several steps in one launch, each of which sees all that the steps before it wrote.
#pragma once

#include <gpuprim/grid/tickets.cuh>

namespace gpuprim {

// The tasks of all phases are handed out in order, and a block waits for tasks, never for blocks:
// so it does not matter how many of those are running. Every block must go through the same phases,
// and one that starts late does so long after the others, so what decides them may be written once
// only.
class Phases {
public:
  // A barrier.
  GP_INLINE explicit Phases(gp_workspace *workspace)
      : workspace(workspace), tickets(&workspace->taken_tasks) {
    if (threadIdx.x == 0) tickets.received() = ~0U, state() = {};
    draw();
  }

  // Calls `task(k)` for some of the k below `count`, with a barrier after each.
  template <class Task> GP_INLINE void run(u32 count, Task task) {
    wait();
    while (tickets.received() - state().issued < count) {
      task(tickets.received() - state().issued);
      if (threadIdx.x == 0) state().done++;
      draw();
    }
    is_pending = true;
    __syncthreads();
    if (threadIdx.x != 0) return;
    const u32 done = state().done;
    state() = {state().issued + count, 0};
    if (done == 0 || is_alone()) return;
    ptx::fence<ptx::device>();
    atomicAdd(&workspace->finished_tasks, done);
  }

  // A task may ask for the next; the answer travels while it finishes.
  GP_INLINE void request() {
    if (threadIdx.x == 0 && is_alone()) tickets.drawn = tickets.received();
    if (!requested || is_alone()) tickets.request(is_alone());
    requested = true;
  }

  // Until the phases so far are over. A barrier, if they may not be.
  GP_INLINE void wait() {
    if (!is_pending) return;
    is_pending = false;
    if (threadIdx.x == 0 && !is_alone()) {
      while (ptx::load<ptx::relaxed>(&workspace->finished_tasks) < state().issued) {
      }
      ptx::fence<ptx::device>();
    }
    __syncthreads();
  }

  // Flags let a task decide about later phases. Each serves one phase.
  GP_INLINE void raise(int flag) const { ptx::store<ptx::relaxed>(workspace->flags + flag, 1U); }
  GP_INLINE bool is_raised(int flag) {
    wait();
    return workspace->flags[flag];
  }

  // Leaves the workspace ready for the next launch. Gives what `is_last_block` does.
  GP_INLINE bool finish() const {
    if (!is_last_block(workspace)) return false;
    for (int flag = threadIdx.x; flag < GP_PHASE_FLAGS; flag += blockDim.x)
      workspace->flags[flag] = 0;
    if (threadIdx.x == 0) workspace->taken_tasks = workspace->finished_tasks = 0;
    return true;
  }

private:
  gp_workspace *workspace;
  Tickets<u32> tickets;
  bool requested = false, is_pending = false;

  // In shared memory, which leaves the registers to the tasks.
  struct State {
    u32 issued; // the tasks of the phases so far
    u32 done;   // by this block, in this phase
  };
  static GP_INLINE State &state() {
    __shared__ State shared;
    return shared;
  }

  static GP_INLINE bool is_alone() { return gridDim.x == 1; }

  GP_INLINE void draw() {
    request();
    __syncthreads();
    tickets.receive();
    tickets.drawn = 0;
    requested = false;
  }
};

} // namespace gpuprim
