// Threads for long tasks, such as compiles, which all the Lua states of a process share. They start
// when there is work and end when there is none. A fork waits for the tasks that are running, and
// an exit stops them.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

typedef struct gp_task gp_task;
struct gp_task {
  // If it is told to stop, it may be run again from its start.
  void (*run)(gp_task *task);
  void (*free)(gp_task *task);
  int threads;        // it waits while this many tasks are running
  bool in_background; // it gives way to all other threads, as nobody is waiting for it

  // The rest belongs to workers.c, and starts as zeros.
  enum { GP_TASK_PARKED, GP_TASK_QUEUED, GP_TASK_RUNNING, GP_TASK_DONE } state;
  bool is_abandoned;
  atomic_bool should_stop;
  const void *thread; // that queued it
  gp_task *next;
};

typedef enum gp_task_outcome { GP_UNFINISHED, GP_FINISHED, GP_NO_THREAD } gp_task_outcome;

// Starts the task if it has yet to be, and waits for it up to this long. One that is waited for at
// all goes before the others.
gp_task_outcome gp_pursue_task(gp_task *task, int milliseconds);
// Frees it, at once or when it has stopped.
void gp_abandon_task(gp_task *task);
// Waits for all that were abandoned to stop.
void gp_await_abandoned_tasks(void);

// For a task's own code: the task that this thread runs, and whether that should give up.
gp_task *gp_current_task(void);
bool gp_should_stop(void *task);
