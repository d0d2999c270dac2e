#include "fiber.hpp"

asm(R"(
  .pushsection .text
  .globl sim_switch_fiber
  .hidden sim_switch_fiber
  .type sim_switch_fiber, @function
sim_switch_fiber:
  .irp saved, rbp, rbx, r12, r13, r14, r15
  push %\saved
  .endr
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  .irp saved, r15, r14, r13, r12, rbx, rbp
  pop %\saved
  .endr
  ret
  .popsection
)");

namespace sim {

Fiber make_fiber(char *stack_top, void (*start)()) {
  constexpr int saved_registers = 6;
  auto **top = reinterpret_cast<void **>(stack_top);
  *--top = nullptr; // where `start` would return to: ends backtraces, and aligns the stack
  *--top = reinterpret_cast<void *>(start);
  return top - saved_registers;
}

} // namespace sim
