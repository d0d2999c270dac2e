// The threads that share the host's heavy work. One pool serves the whole process.
#pragma once

// Calls `work` on this thread, and on up to `threads` - 1 others, and returns when all have. No
// other need take part, so `work` must take tasks until none is left.
void gp_work_together(int threads, void (*work)(void *closure), void *closure);
