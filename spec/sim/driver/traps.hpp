// Makes the host's hardware traps behave as a GPU's while a kernel runs.
#pragma once

#include <csignal>

namespace sim {

class Traps {
public:
  // Called in place of the instruction that trapped, on a spare stack. It must not return.
  using Handler = void (*)(int result, const char *what);

  explicit Traps(Handler handler);
  Traps(const Traps &) = delete;
  Traps &operator=(const Traps &) = delete;
  ~Traps();

private:
  static constexpr int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};

  struct sigaction host_actions[sizeof signals / sizeof *signals];
  stack_t host_stack;
  sigset_t host_mask;
};

} // namespace sim
