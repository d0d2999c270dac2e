#include "os/threads.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

void gp_lock(gp_mutex *mutex) { pthread_mutex_lock(mutex); }
void gp_unlock(gp_mutex *mutex) { pthread_mutex_unlock(mutex); }
void gp_await(gp_condition *condition, gp_mutex *mutex) { pthread_cond_wait(condition, mutex); }
void gp_wake_all(gp_condition *condition) { pthread_cond_broadcast(condition); }
void gp_call_once(gp_once *once, void (*start)(void)) { pthread_once(once, start); }

void gp_await_briefly(gp_condition *condition, gp_mutex *mutex, int milliseconds) {
  struct timespec until;
  clock_gettime(CLOCK_REALTIME, &until);
  const long long nanoseconds = until.tv_nsec + 1000000LL * milliseconds;
  until.tv_sec += nanoseconds / 1000000000;
  until.tv_nsec = nanoseconds % 1000000000;
  pthread_cond_timedwait(condition, mutex, &until);
}

bool gp_start_thread(gp_thread_body *body, void *closure, size_t stack_bytes) {
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return false;
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread;
  const bool started = pthread_create(&thread, &attributes, body, closure) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  pthread_attr_destroy(&attributes);
  return started;
}

// On Linux each thread has a nice value of its own.
void gp_lower_priority(void) { setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 10); }

void gp_yield(void) { sched_yield(); }

void gp_call_keeping_handlers(void (*call)(void *closure), void *closure) {
  static const int signals[] = {SIGINT, SIGTERM, SIGFPE, SIGXFSZ}; // those that NVRTC takes
  enum { COUNT = sizeof signals / sizeof *signals };
  struct sigaction before[COUNT], after;
  for (int k = 0; k < COUNT; k++) sigaction(signals[k], NULL, &before[k]);
  call(closure);
  for (int k = 0; k < COUNT; k++)
    if (sigaction(signals[k], NULL, &after) == 0 && after.sa_handler == before[k].sa_handler)
      sigaction(signals[k], &before[k], NULL);
}

void gp_watch_forks(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
  pthread_atfork(before, in_parent, in_child);
}

void gp_watch_exit(void (*notice)(void)) { atexit(notice); }

// NOLINTBEGIN(bugprone-reserved-identifier): the C++ ABI's names, for thread_local destructors
extern int __cxa_thread_atexit_impl(void (*)(void *), void *, void *) __attribute__((weak));
extern void *__dso_handle;
// NOLINTEND(bugprone-reserved-identifier)

void gp_watch_thread_exit(void (*notice)(void *closure), void *closure) {
  if (__cxa_thread_atexit_impl) __cxa_thread_atexit_impl(notice, closure, (void *)&__dso_handle);
}
