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
    if (!is_alone()) draw();
  }

  // Calls `task(k)` for some of the k below `count`, with a barrier after each.
  template <class Task> GP_INLINE void run(u32 count, Task task) {
    wait();
    u32 done = 0;
    for (; ticket < issued + count; done++) {
      task(ticket - issued);
      draw();
    }
    issued += count;
    if (threadIdx.x != 0 || done == 0 || is_alone()) return;
    ptx::fence<ptx::device>();
    atomicAdd(&workspace->finished_tasks, done);
  }

  // A task may ask for the next; the answer travels while it finishes.
  GP_INLINE void request() {
    if (!requested) tickets.request(is_alone());
    requested = true;
  }

  // Until the phases so far are over. A barrier, if they may not be.
  GP_INLINE void wait() {
    if (awaited == issued) return;
    awaited = issued;
    if (threadIdx.x == 0 && !is_alone()) {
      while (ptx::load<ptx::relaxed>(&workspace->finished_tasks) < issued) {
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

  // Leaves the workspace ready for the next launch.
  GP_INLINE void finish() const {
    if (!is_last_block(workspace)) return;
    for (int flag = threadIdx.x; flag < GP_PHASE_FLAGS; flag += blockDim.x)
      workspace->flags[flag] = 0;
    if (threadIdx.x == 0) workspace->taken_tasks = workspace->finished_tasks = 0;
  }

private:
  gp_workspace *workspace;
  Tickets<u32> tickets;
  u32 ticket = 0, issued = 0, awaited = 0;
  bool requested = false;

  static GP_INLINE bool is_alone() { return gridDim.x == 1; }

  GP_INLINE void draw() {
    request();
    __syncthreads();
    ticket = tickets.receive();
    requested = false;
  }
};

} // namespace gpuprim
