#include "cpu/workers.h"

#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <unistd.h>

typedef struct batch {
  gp_cpu_task *run;
  void *closure;
  long long tasks;
  atomic_llong next_task, turn;
  atomic_bool trapped;
  int seats, helpers; // under the pool's lock: how many more may join, and how many are at work
} batch;

typedef struct pool {
  pthread_mutex_t lock;
  pthread_cond_t wanted, finished;
  batch *open; // a caller that finds one here works alone, which changes no result
  int threads;
} pool;

#define EMPTY_POOL                                                                                 \
  { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL, 0 }
static pool workers = EMPTY_POOL;

static _Thread_local jmp_buf *escape;
static _Thread_local batch *current;

static _Noreturn void trap(void) { _longjmp(*escape, 1); }

static void await_turn(long long task) {
  for (int spins = 0; atomic_load_explicit(&current->turn, memory_order_acquire) != task; spins++) {
    if (current->trapped) trap();
    if (spins > 2000) sched_yield();
  }
}

static void pass_turn(void) { atomic_fetch_add_explicit(&current->turn, 1, memory_order_release); }

static void work_on(batch *work) {
  jmp_buf here, *const outer = escape;
  escape = &here;
  current = work;
  if (_setjmp(here)) work->trapped = true;
  for (long long task; !work->trapped && (task = work->next_task++) < work->tasks;)
    work->run(work->closure, task);
  escape = outer;
  current = NULL;
}

static void *help(void *unused) {
  (void)unused;
  pthread_mutex_lock(&workers.lock);
  for (;;) {
    while (!workers.open || workers.open->seats == 0)
      pthread_cond_wait(&workers.wanted, &workers.lock);
    batch *work = workers.open;
    work->seats--;
    work->helpers++;
    pthread_mutex_unlock(&workers.lock);
    work_on(work);
    pthread_mutex_lock(&workers.lock);
    if (--work->helpers == 0) pthread_cond_signal(&workers.finished);
  }
  return NULL;
}

// A child has none of its parent's threads.
static void forget_workers(void) { workers = (pool)EMPTY_POOL; }
static void watch_forks(void) { pthread_atfork(NULL, NULL, forget_workers); }

// Helpers take no signals: those are the host's. If none can be started, the caller works alone.
static void hire(int wanted) {
  if (workers.threads >= wanted) return;
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return;
  pthread_attr_setstacksize(&attributes, (size_t)8 << 20);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  for (pthread_t thread;
       workers.threads < wanted && pthread_create(&thread, &attributes, help, NULL) == 0;)
    workers.threads++;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  pthread_attr_destroy(&attributes);
}

static bool invite_helpers(batch *work) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, watch_forks);
  pthread_mutex_lock(&workers.lock);
  const bool is_free = !workers.open;
  if (is_free) {
    hire(work->seats);
    workers.open = work;
    pthread_cond_broadcast(&workers.wanted);
  }
  pthread_mutex_unlock(&workers.lock);
  return is_free;
}

static void dismiss_helpers(batch *work) {
  pthread_mutex_lock(&workers.lock);
  work->seats = 0;
  while (work->helpers > 0) pthread_cond_wait(&workers.finished, &workers.lock);
  workers.open = NULL;
  pthread_mutex_unlock(&workers.lock);
}

static void parallel(const gp_cpu_plan *plan, long long tasks, gp_cpu_task *run, void *closure) {
  batch work = {.run = run,
                .closure = closure,
                .tasks = tasks,
                .seats = (int)(tasks < plan->threads ? tasks : plan->threads) - 1};
  const bool is_shared = work.seats > 0 && invite_helpers(&work);
  work_on(&work);
  if (is_shared) dismiss_helpers(&work);
  if (work.trapped) trap();
}

bool gp_run_kernel(gp_cpu_kernel *kernel, const void *request, gp_cpu_plan *plan) {
  plan->parallel = parallel;
  plan->await_turn = await_turn;
  plan->pass_turn = pass_turn;
  plan->trap = trap;
  jmp_buf here;
  escape = &here;
  if (_setjmp(here)) {
    escape = NULL;
    return false;
  }
  kernel(request, plan);
  escape = NULL;
  return true;
}

int gp_processor_count(void) {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return (int)sysconf(_SC_NPROCESSORS_ONLN);
}
