#include "base/workers.h"

#include "os/float_mode.h"
#include "os/threads.h"

static const size_t stack_bytes = (size_t)256 << 20; // NVRTC recurses deeply

// A thread cannot raise its priority again, so background tasks have workers of their own.
typedef struct crew {
  bool in_background;
  int workers;
} crew;

// The mutex guards these, and the state of every task.
static gp_mutex mutex = GP_MUTEX_INIT;
static gp_condition changed = GP_CONDITION_INIT;
static gp_task *tasks; // those that are queued or running, the most urgent first
static crew crews[2] = {{.in_background = false}, {.in_background = true}};
static int forks; // that wait for the workers to end

// Its address also tells one thread from another.
static _Thread_local gp_task *current_task;

gp_task *gp_current_task(void) { return current_task; }
bool gp_should_stop(void *task) { return task && ((gp_task *)task)->should_stop; }

static void unlist(gp_task *task) {
  gp_task **link = &tasks;
  while (*link != task) link = &(*link)->next;
  *link = task->next;
  task->state = GP_TASK_PARKED;
}

static void enqueue(gp_task *task, bool is_urgent) {
  gp_task **link = &tasks;
  while (*link && !is_urgent) link = &(*link)->next;
  task->next = *link;
  *link = task;
  task->state = GP_TASK_QUEUED;
  task->should_stop = false;
  task->thread = &current_task;
}

static gp_task *next_for(const crew *own) {
  gp_task *task = forks ? NULL : tasks;
  while (task && (task->state != GP_TASK_QUEUED || task->in_background != own->in_background))
    task = task->next;
  return task;
}

static void *work(void *closure) {
  crew *own = closure;
  (void)gp_enter_standard_float_mode();
  if (own->in_background) gp_lower_priority();
  gp_lock(&mutex);
  for (gp_task *task; (task = current_task = next_for(own));) {
    task->state = GP_TASK_RUNNING;
    gp_unlock(&mutex);
    task->run(task);
    gp_lock(&mutex);
    unlist(task);
    if (!task->should_stop) task->state = GP_TASK_DONE;
    if (task->is_abandoned) task->free(task);
    gp_wake_all(&changed);
  }
  own->workers--;
  gp_wake_all(&changed);
  gp_unlock(&mutex);
  return NULL;
}

// A worker for each task, so far as the tasks allow.
static void hire(void) {
  int wanted[2] = {0, 0};
  for (const gp_task *task = forks ? NULL : tasks; task; task = task->next) {
    crew *own = &crews[task->in_background];
    if (++wanted[task->in_background] > own->workers && own->workers < task->threads)
      own->workers += gp_start_thread(work, own, stack_bytes);
  }
}

// A child would inherit any lock that a running task held, and no thread to release it.
static void before_fork(void) {
  gp_lock(&mutex);
  forks++;
  while (crews[0].workers || crews[1].workers) gp_await(&changed, &mutex);
}

static void after_fork_in_parent(void) {
  forks--;
  hire();
  gp_unlock(&mutex);
}

// Tasks start again only if the child pursues them.
static void after_fork_in_child(void) {
  forks = 0;
  while (tasks) unlist(tasks);
  changed = (gp_condition)GP_CONDITION_INIT;
  gp_unlock(&mutex);
}

// Stops the tasks that a thread has queued, or with NULL all, until they are pursued again.
static void park(void *thread) {
  gp_lock(&mutex);
  for (;;) {
    bool is_busy = false;
    for (gp_task *task = tasks; task; task = task->next) {
      if (thread && task->thread != thread) continue;
      task->should_stop = true;
      is_busy |= task->state == GP_TASK_RUNNING;
      if (task->state == GP_TASK_QUEUED) unlist(task);
    }
    if (!is_busy) break;
    gp_await(&changed, &mutex);
  }
  gp_unlock(&mutex);
}

static void park_all(void) { park(NULL); }

static void watch_process(void) {
  gp_watch_forks(before_fork, after_fork_in_parent, after_fork_in_child);
  gp_watch_exit(park_all);
}

// `atexit` alone comes too late: the static objects that NVRTC makes as it compiles are newer than
// that handler, and so are destroyed before it runs.
static void watch_exits(void) {
  static gp_once once = GP_ONCE_INIT;
  static _Thread_local bool is_watched;
  gp_call_once(&once, watch_process);
  if (!is_watched) gp_watch_thread_exit(park, (void *)&current_task);
  is_watched = true;
}

gp_task_outcome gp_pursue_task(gp_task *task, int milliseconds) {
  watch_exits();
  gp_lock(&mutex);
  const bool is_urgent = milliseconds > 0;
  if (is_urgent && task->state == GP_TASK_QUEUED) unlist(task);
  if (task->state == GP_TASK_PARKED) {
    task->in_background &= !is_urgent;
    enqueue(task, is_urgent);
  }
  hire();
  const bool is_stuck =
      task->state == GP_TASK_QUEUED && !crews[task->in_background].workers && !forks;
  if (is_urgent && !is_stuck && task->state != GP_TASK_DONE)
    gp_await_briefly(&changed, &mutex, milliseconds);
  const bool is_done = task->state == GP_TASK_DONE;
  gp_unlock(&mutex);
  return is_done ? GP_FINISHED : is_stuck ? GP_NO_THREAD : GP_UNFINISHED;
}

void gp_abandon_task(gp_task *task) {
  gp_lock(&mutex);
  if (task->state == GP_TASK_QUEUED) unlist(task);
  task->is_abandoned = true;
  task->should_stop = true;
  if (task->state != GP_TASK_RUNNING) task->free(task);
  gp_unlock(&mutex);
}

void gp_await_abandoned_tasks(void) {
  gp_lock(&mutex);
  for (const gp_task *task = tasks; task;) {
    const bool is_abandoned = task->is_abandoned;
    if (is_abandoned) gp_await(&changed, &mutex);
    task = is_abandoned ? tasks : task->next;
  }
  gp_unlock(&mutex);
}
