#include "os/threads.h"

#include <sched.h>
#include <signal.h>

static bool create(pthread_t *thread, gp_thread_body *body, void *closure, size_t stack_bytes) {
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return false;
  pthread_attr_setstacksize(&attributes, stack_bytes);
  const bool started = pthread_create(thread, &attributes, body, closure) == 0;
  pthread_attr_destroy(&attributes);
  return started;
}

bool gp_start_thread(gp_thread_body *body, void *closure) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread;
  const bool started = create(&thread, body, closure, (size_t)8 << 20);
  if (started) pthread_detach(thread);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return started;
}

bool gp_call_sheltered(gp_thread_body *body, void *closure, size_t stack_bytes) {
  static gp_mutex mutex = GP_MUTEX_INIT;
  static const int signals[] = {SIGINT, SIGTERM, SIGFPE, SIGXFSZ}; // those that NVRTC takes
  enum { COUNT = sizeof signals / sizeof *signals };
  struct sigaction handlers[COUNT];
  gp_lock(&mutex);
  for (int k = 0; k < COUNT; k++) sigaction(signals[k], NULL, &handlers[k]);
  pthread_t thread;
  const bool started = create(&thread, body, closure, stack_bytes);
  if (started) pthread_join(thread, NULL);
  for (int k = 0; k < COUNT; k++) sigaction(signals[k], &handlers[k], NULL);
  gp_unlock(&mutex);
  return started;
}

void gp_yield(void) { sched_yield(); }
void gp_watch_forks(void (*notice)(void)) { pthread_atfork(NULL, NULL, notice); }
