// Threads, and what keeps them in order.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef _WIN32
// As windows.h has them, whose names would clash with ours.
typedef struct gp_windows_primitive {
  void *state;
} gp_mutex, gp_condition, gp_once;
// clang-format off
#define GP_MUTEX_INIT {NULL}
#define GP_CONDITION_INIT {NULL}
#define GP_ONCE_INIT {NULL}
// clang-format on
#else
#include <pthread.h>
typedef pthread_mutex_t gp_mutex;
typedef pthread_cond_t gp_condition;
typedef pthread_once_t gp_once;
#define GP_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER
#define GP_CONDITION_INIT PTHREAD_COND_INITIALIZER
#define GP_ONCE_INIT PTHREAD_ONCE_INIT
#endif

void gp_lock(gp_mutex *mutex);
void gp_unlock(gp_mutex *mutex);
void gp_await(gp_condition *condition, gp_mutex *mutex);
void gp_wake_all(gp_condition *condition);
void gp_call_once(gp_once *once, void (*start)(void));
// As gp_await, but for no longer than this.
void gp_await_briefly(gp_condition *condition, gp_mutex *mutex, int milliseconds);

typedef void *gp_thread_body(void *closure);

// A thread that nobody waits for. It takes no signals: those are the host's.
bool gp_start_thread(gp_thread_body *body, void *closure, size_t stack_bytes);
// Has this thread, and what it starts, give way to all others, for good.
void gp_lower_priority(void);
void gp_yield(void);
// Calls a library that takes over signals for a moment, and puts back only the handlers' addresses.
// Their flags and masks are put back too, unless the host has set other handlers meanwhile.
void gp_call_keeping_handlers(void (*call)(void *closure), void *closure);

// Has these called around each fork; any may be NULL. A child has none of its parent's threads.
void gp_watch_forks(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));
// Has `notice` called as the process ends, if other threads still run then.
void gp_watch_exit(void (*notice)(void));
// Has `notice` called as this thread ends. If it ends the process, that is before any library has
// destroyed its static objects. Not every system offers this.
void gp_watch_thread_exit(void (*notice)(void *closure), void *closure);
