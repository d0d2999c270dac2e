#include "os/threads.h"

#include "os/windows/win32.h"

#include <process.h>
#include <stdlib.h>

_Static_assert(sizeof(gp_mutex) == sizeof(SRWLOCK) &&
                   sizeof(gp_condition) == sizeof(CONDITION_VARIABLE) &&
                   sizeof(gp_once) == sizeof(INIT_ONCE),
               "each is one pointer, which starts as NULL");

void gp_lock(gp_mutex *mutex) { AcquireSRWLockExclusive((SRWLOCK *)mutex); }
void gp_unlock(gp_mutex *mutex) { ReleaseSRWLockExclusive((SRWLOCK *)mutex); }
void gp_wake_all(gp_condition *condition) {
  WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

void gp_await(gp_condition *condition, gp_mutex *mutex) {
  SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, INFINITE, 0);
}

void gp_await_briefly(gp_condition *condition, gp_mutex *mutex, int milliseconds) {
  SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, (DWORD)milliseconds,
                            0);
}

void gp_call_once(gp_once *once, void (*start)(void)) {
  BOOL is_first = FALSE;
  if (!InitOnceBeginInitialize((INIT_ONCE *)once, 0, &is_first, NULL) || !is_first) return;
  start();
  InitOnceComplete((INIT_ONCE *)once, 0, NULL);
}

typedef struct start {
  gp_thread_body *body;
  void *closure;
} start;

static unsigned run_body(void *given) {
  const start copy = *(start *)given;
  free(given);
  copy.body(copy.closure);
  return 0;
}

bool gp_start_thread(gp_thread_body *body, void *closure, size_t stack_bytes) {
  start *given = malloc(sizeof *given);
  if (!given) return false;
  *given = (start){body, closure};
  const uintptr_t thread = _beginthreadex(NULL, (unsigned)stack_bytes, run_body, given,
                                          STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
  if (thread)
    CloseHandle((HANDLE)thread); // NOLINT(performance-no-int-to-ptr): it was a handle before
  else
    free(given);
  return thread;
}

// process.c passes it on to the programs that this thread starts.
void gp_lower_priority(void) { SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_LOWEST); }

void gp_yield(void) { SwitchToThread(); }

// Windows has no forks, and no handlers with flags or masks.

void gp_call_keeping_handlers(void (*call)(void *closure), void *closure) { call(closure); }

void gp_watch_forks(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
  (void)before, (void)in_parent, (void)in_child;
}

// It ends all other threads before any library destroys its objects.

void gp_watch_exit(void (*notice)(void)) { (void)notice; }

void gp_watch_thread_exit(void (*notice)(void *closure), void *closure) {
  (void)notice, (void)closure;
}
