#include "cpu/tasks.h"

#include "base/thread_pool.h"
#include "os/machine.h"
#include "os/threads.h"

#include <setjmp.h>
#include <stdatomic.h>

typedef struct batch {
  gp_cpu_task *run;
  void *closure;
  long long tasks;
  atomic_llong next_task, turn, nanoseconds_each;
  atomic_bool trapped;
} batch;

static _Thread_local jmp_buf *escape;
static _Thread_local batch *current;

static _Noreturn void trap(void) { longjmp(*escape, 1); }

static void await_turn(long long task) {
  for (int spins = 0; atomic_load_explicit(&current->turn, memory_order_acquire) != task; spins++) {
    if (current->trapped) trap();
    if (spins > 2000) gp_yield();
  }
}

static void pass_turn(void) { atomic_fetch_add_explicit(&current->turn, 1, memory_order_release); }

// Gives how many tasks it ran. It starts none after the `deadline`, unless that is 0.
static long long work_until(batch *work, int64_t deadline) {
  jmp_buf here, *const outer = escape;
  escape = &here;
  current = work;
  volatile long long done = 0;
  if (setjmp(here)) work->trapped = true;
  for (long long task; !work->trapped && (task = work->next_task++) < work->tasks;) {
    work->run(work->closure, task);
    done = done + 1;
    if (deadline && gp_nanoseconds() > deadline) break;
  }
  escape = outer;
  current = NULL;
  return done;
}

static void work_on(void *closure) {
  batch *work = closure;
  const int64_t start = gp_nanoseconds();
  const long long done = work_until(work, 0);
  if (done) work->nanoseconds_each = (gp_nanoseconds() - start) / done;
}

// How long a task of this code took when it last ran on about so many items, or 0.
static int64_t *nanoseconds_each(gp_cpu_task *run, long long length) {
  enum { SLOTS = 127 };
  static _Thread_local struct timing {
    uintptr_t key;
    int64_t nanoseconds;
  } recent[SLOTS];
  const uintptr_t key = (uintptr_t)run * 64 + (unsigned)__builtin_clzll((uint64_t)length | 1);
  struct timing *slot = &recent[key % SLOTS];
  if (slot->key != key) *slot = (struct timing){key, 0};
  return &slot->nanoseconds;
}

// Other threads take tens of microseconds to wake, so work that was quicker than that starts alone.
static void parallel(const gp_cpu_plan *plan, long long tasks, gp_cpu_task *run, void *closure) {
  enum { WAKING_NANOSECONDS = 60000 };
  batch work = {.run = run, .closure = closure, .tasks = tasks};
  int64_t *const each = nanoseconds_each(run, plan->length);
  const int threads = (int)(tasks < plan->threads ? tasks : plan->threads);
  if (threads <= 1) {
    work_until(&work, 0);
  } else {
    if (*each && *each < WAKING_NANOSECONDS / tasks)
      work_until(&work, gp_nanoseconds() + WAKING_NANOSECONDS);
    if (work.next_task < tasks) gp_work_together(threads, work_on, &work);
    if (work.nanoseconds_each) *each = work.nanoseconds_each;
  }
  if (work.trapped) trap();
}

bool gp_run_kernel(gp_cpu_kernel *kernel, const void *request, gp_cpu_plan *plan) {
  plan->parallel = parallel;
  plan->await_turn = await_turn;
  plan->pass_turn = pass_turn;
  plan->trap = trap;
  jmp_buf here;
  escape = &here;
  if (setjmp(here)) {
    escape = NULL;
    return false;
  }
  kernel(request, plan);
  escape = NULL;
  return true;
}
