#include "cpu/tasks.h"

#include "base/thread_pool.h"
#include "os/threads.h"

#include <setjmp.h>
#include <stdatomic.h>

typedef struct batch {
  gp_cpu_task *run;
  void *closure;
  long long tasks;
  atomic_llong next_task, turn;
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

static void work_on(void *closure) {
  batch *work = closure;
  jmp_buf here, *const outer = escape;
  escape = &here;
  current = work;
  if (setjmp(here)) work->trapped = true;
  for (long long task; !work->trapped && (task = work->next_task++) < work->tasks;)
    work->run(work->closure, task);
  escape = outer;
  current = NULL;
}

static void parallel(const gp_cpu_plan *plan, long long tasks, gp_cpu_task *run, void *closure) {
  batch work = {.run = run, .closure = closure, .tasks = tasks};
  gp_work_together((int)(tasks < plan->threads ? tasks : plan->threads), work_on, &work);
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
