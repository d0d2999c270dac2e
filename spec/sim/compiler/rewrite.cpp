#include "rewrite.hpp"

#include <algorithm>

namespace sim {
namespace {

constexpr size_t none = std::string::npos;

// Just after the bracket that closes the first one from `at` on.
size_t end_of_brackets(const std::string &source, size_t at) {
  for (int depth = 0; (at = source.find_first_of("()", at)) != none; at++)
    if ((depth += source[at] == '(' ? 1 : -1) == 0) return at + 1;
  return none;
}

// Repeats the bounds as a note at the start of the kernel's body.
void note_bounds(std::string &source) {
  const std::string keyword = "__launch_bounds__";
  for (size_t at = 0; (at = source.find(keyword, at)) != none; at++) {
    size_t open = at + keyword.size(), end = end_of_brackets(source, open);
    size_t body = end == none ? none : source.find_first_of("{;#", end);
    size_t line = source.rfind('\n', at) + 1;
    bool is_code = std::min(source.find('#', line), source.find("//", line)) > at;
    if (!is_code || body == none || source[body] != '{') continue;
    std::string bounds = source.substr(open, end - open);
    std::replace(bounds.begin(), bounds.end(), '\n', ' ');
    source.insert(body + 1, "::gp_sim::note_bounds<::gp_sim::first_of" + bounds + ">();");
  }
}

// Makes `extern __shared__ T name[];` into `T *const name = ...;`, which serves inside a function.
void point_at_dynamic_shared(std::string &source) {
  const std::string keywords = "extern __shared__";
  for (size_t at = 0; (at = source.find(keywords, at)) != none; at++) {
    size_t end = source.find_first_of(";\n", at);
    if (end == none || source.compare(end - 2, 3, "[];") != 0) continue;
    size_t name = source.rfind(' ', end) + 1;
    source.replace(name, end - name,
                   "*const " + source.substr(name, end - 2 - name) +
                       " = ::gp_sim::DynamicShared()");
    source.replace(at, keywords.size(), keywords.size(), ' ');
  }
}

} // namespace

std::string rewrite_for_host(std::string source) {
  note_bounds(source);
  point_at_dynamic_shared(source);
  return source;
}

} // namespace sim
