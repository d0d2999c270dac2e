// What a kernel on the CPU is given beside its request. Read as C and as C++.
#pragma once

enum {
  GP_CPU_CHUNK = 16384,           // items in a task
  GP_CPU_EACH_CHUNK = 1024,       // statements may take long
  GP_CPU_COMPACTION_CHUNK = 4096, // few enough for a list of offsets to stand on the stack
  GP_CPU_MAX_PIECES = 1024,       // tasks, where each needs scratch
  GP_CPU_EXPAND_GROUP = 256,      // counts that share one running total
  GP_CPU_RADIX = 2048,
  GP_CPU_MAX_SORT_PIECES = 64,
};

typedef struct gp_cpu_plan gp_cpu_plan;
typedef void gp_cpu_task(void *closure, long long task);

struct gp_cpu_plan {
  // Runs the tasks, which start in order, and returns when all are done.
  void (*parallel)(const gp_cpu_plan *plan, long long tasks, gp_cpu_task *run, void *closure);
  // Between these two a task is alone, after all earlier tasks have had their turn.
  void (*await_turn)(long long task);
  void (*pass_turn)(void);
  // Gives up the whole kernel after a division that has no answer. Does not return.
  void (*trap)(void);

  int threads;
  long long length; // the bound
  long long pieces;
  void *scratch[3];
  unsigned long long *answer;
};
