#include "ledger.hpp"

#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>

namespace sim {
namespace {

std::mutex lock;
Failure &planned = *new Failure;
const char *first_failed;
auto &calls = *new std::map<const char *, long>;

} // namespace

Ledger ledger;

const char *plan_failure(const Failure &failure) {
  std::lock_guard guard(lock);
  planned = failure;
  return std::exchange(first_failed, nullptr);
}

int planned_result(const char *call) {
  std::lock_guard guard(lock);
  calls[call]++;
  if (planned.times == 0 || strncmp(call, planned.call.c_str(), planned.call.size()) != 0) return 0;
  if (planned.after-- > 0) return 0;
  planned.times--;
  if (!first_failed) first_failed = call;
  return planned.code;
}

long count_calls(const char *prefix) {
  std::lock_guard guard(lock);
  long total = 0;
  for (const auto &[name, count] : calls)
    if (strncmp(name, prefix, strlen(prefix)) == 0) total += count;
  return total;
}

int refuse(int code, const char *format, ...) {
  char reason[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(reason, sizeof reason, format, arguments);
  va_end(arguments);
  fprintf(stderr, "stand-in: %s (error %d)\n", reason, code);
  ledger.refusals++;
  return code;
}

} // namespace sim
