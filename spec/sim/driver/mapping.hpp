// Memory with an unmapped fence on either side.
#pragma once

#include <cstddef>
#include <sys/mman.h>

namespace sim {

class Mapping {
public:
  static constexpr size_t page = 4096;

  Mapping(size_t bytes, size_t fence) : size((bytes + page - 1) / page * page), fence(fence) {
    void *whole = mmap(nullptr, size + 2 * fence, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (whole == MAP_FAILED) return;
    start = static_cast<char *>(whole) + fence;
    set_reachable(true);
  }
  Mapping(const Mapping &) = delete;
  Mapping &operator=(const Mapping &) = delete;
  ~Mapping() {
    if (start) munmap(start - fence, size + 2 * fence);
  }

  char *begin() const { return start; } // NULL if the host had no room
  char *end() const { return start + size; }

  void set_reachable(bool wanted) {
    if (wanted != reachable) mprotect(start, size, wanted ? PROT_READ | PROT_WRITE : PROT_NONE);
    reachable = wanted;
  }

private:
  char *start = nullptr;
  size_t size, fence;
  bool reachable = false;
};

} // namespace sim
