// Threads, and what keeps them in order.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

typedef pthread_mutex_t gp_mutex;
typedef pthread_cond_t gp_condition;
typedef pthread_once_t gp_once;
#define GP_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER
#define GP_CONDITION_INIT PTHREAD_COND_INITIALIZER
#define GP_ONCE_INIT PTHREAD_ONCE_INIT

static inline void gp_lock(gp_mutex *mutex) { pthread_mutex_lock(mutex); }
static inline void gp_unlock(gp_mutex *mutex) { pthread_mutex_unlock(mutex); }
static inline void gp_await(gp_condition *condition, gp_mutex *mutex) {
  pthread_cond_wait(condition, mutex);
}
static inline void gp_wake_all(gp_condition *condition) { pthread_cond_broadcast(condition); }
static inline void gp_call_once(gp_once *once, void (*start)(void)) { pthread_once(once, start); }

typedef void *gp_thread_body(void *closure);

// A thread that nobody waits for. It takes no signals: those are the host's.
bool gp_start_thread(gp_thread_body *body, void *closure);
// Calls `body` on a thread with a stack of this size, and waits for it. The signal handlers that it
// replaces are put back, so one such call runs at a time. Gives false if there was no thread.
bool gp_call_sheltered(gp_thread_body *body, void *closure, size_t stack_bytes);
void gp_yield(void);
// Has `notice` called in the child after each fork. A child has none of its parent's threads.
void gp_watch_forks(void (*notice)(void));
