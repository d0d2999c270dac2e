#include "base/thread_pool.h"

#include "os/threads.h"

enum { STACK_BYTES = 8 << 20 };

typedef struct job {
  void (*work)(void *closure);
  void *closure;
  int seats, helpers; // under the pool's mutex: how many more may join, and how many are at work
} job;

typedef struct thread_pool {
  gp_mutex mutex;
  gp_condition wanted, finished;
  job *open; // a caller that finds one here works alone
  int threads;
} thread_pool;

#define EMPTY_POOL                                                                                 \
  { GP_MUTEX_INIT, GP_CONDITION_INIT, GP_CONDITION_INIT, NULL, 0 }
static thread_pool pool = EMPTY_POOL;

static void *help(void *unused) {
  (void)unused;
  gp_lock(&pool.mutex);
  for (;;) {
    while (!pool.open || pool.open->seats == 0) gp_await(&pool.wanted, &pool.mutex);
    job *joined = pool.open;
    joined->seats--;
    joined->helpers++;
    gp_unlock(&pool.mutex);
    joined->work(joined->closure);
    gp_lock(&pool.mutex);
    if (--joined->helpers == 0) gp_wake_all(&pool.finished);
  }
  return NULL;
}

static void forget_threads(void) { pool = (thread_pool)EMPTY_POOL; }
static void watch_forks(void) { gp_watch_forks(NULL, NULL, forget_threads); }

static bool invite_helpers(job *offered) {
  static gp_once once = GP_ONCE_INIT;
  gp_call_once(&once, watch_forks);
  gp_lock(&pool.mutex);
  const bool is_free = !pool.open;
  if (is_free) {
    while (pool.threads < offered->seats && gp_start_thread(help, NULL, STACK_BYTES))
      pool.threads++;
    pool.open = offered;
    gp_wake_all(&pool.wanted);
  }
  gp_unlock(&pool.mutex);
  return is_free;
}

static void dismiss_helpers(job *offered) {
  gp_lock(&pool.mutex);
  offered->seats = 0;
  while (offered->helpers > 0) gp_await(&pool.finished, &pool.mutex);
  pool.open = NULL;
  gp_unlock(&pool.mutex);
}

void gp_work_together(int threads, void (*work)(void *closure), void *closure) {
  job offered = {work, closure, .seats = threads - 1};
  const bool is_shared = threads > 1 && invite_helpers(&offered);
  work(closure);
  if (is_shared) dismiss_helpers(&offered);
}
