#include "traps.hpp"

#include "driver.hpp"

#include <cstdio>
#include <ucontext.h>

namespace sim {
namespace {

alignas(16) char spare_stack[128 * 1024];
Traps::Handler fault_handler;

// The length of the div or idiv instruction at `code`.
int division_length(const unsigned char *code) {
  int opcode = 0;
  while ((code[opcode] & 0xfe) != 0xf6) opcode++; // past the prefixes
  int mode = code[opcode + 1] >> 6, base = code[opcode + 1] & 7, length = opcode + 2;
  if (mode == 3) return length;
  if (base == 4) base = code[length++] & 7; // an index byte follows
  return length + (mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
}

void on_trap(int signal, siginfo_t *info, void *context) {
  greg_t *registers = static_cast<ucontext_t *>(context)->uc_mcontext.gregs;
  if (signal == SIGFPE) { // on a GPU, division by zero gives all ones and carries on
    registers[REG_RIP] += division_length(static_cast<const unsigned char *>(info->si_addr));
    registers[REG_RAX] = registers[REG_RDX] = -1;
    return;
  }
  static char what[64];
  snprintf(what, sizeof what, "%s at %p",
           signal == SIGILL ? "a trap or a misaligned access" : "an illegal access", info->si_addr);
  registers[REG_RIP] = reinterpret_cast<greg_t>(fault_handler);
  registers[REG_RSP] = reinterpret_cast<greg_t>(std::end(spare_stack) - sizeof(void *));
  registers[REG_RDI] = signal == SIGILL ? ERROR_ILLEGAL_INSTRUCTION : ERROR_ILLEGAL_ADDRESS;
  registers[REG_RSI] = reinterpret_cast<greg_t>(what);
}

} // namespace

Traps::Traps(Handler handler) {
  fault_handler = handler;
  stack_t stack = {spare_stack, 0, sizeof spare_stack};
  sigaltstack(&stack, &host_stack);
  struct sigaction action = {};
  action.sa_sigaction = on_trap;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigset_t trapped;
  sigemptyset(&trapped);
  for (size_t k = 0; k < std::size(signals); k++) {
    sigaction(signals[k], &action, &host_actions[k]);
    sigaddset(&trapped, signals[k]);
  }
  pthread_sigmask(SIG_UNBLOCK, &trapped, &host_mask);
}

Traps::~Traps() {
  pthread_sigmask(SIG_SETMASK, &host_mask, nullptr);
  for (size_t k = 0; k < std::size(signals); k++) sigaction(signals[k], &host_actions[k], nullptr);
  sigaltstack(&host_stack, nullptr);
}

} // namespace sim
