// Device memory, pinned host memory, and copies.
#include "driver.hpp"
#include "mapping.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <memory>
#include <sys/mman.h>
#include <unistd.h>

namespace sim {
namespace {

constexpr size_t alignment = 256, fence_bytes = 1 << 20;

// Lies as close to the upper fence as alignment allows. The slack around it stays poisoned.
struct Allocation {
  Allocation(size_t bytes, bool pinned)
      : mapping(bytes, fence_bytes), context(current_context()), bytes(bytes), pinned(pinned) {}

  char *begin() const { return mapping.end() - (bytes + alignment - 1) / alignment * alignment; }
  char *end() const { return begin() + bytes; }

  bool slack_is_intact() const {
    auto intact = [](const char *from, const char *to) {
      return from == to || (*from == char(poison) && memcmp(from, from + 1, to - from - 1) == 0);
    };
    return intact(mapping.begin(), begin()) && intact(end(), mapping.end());
  }

  Mapping mapping;
  cu_context context;
  size_t bytes;
  bool pinned;
  bool managed = false;
  // Write-combined memory that the host knows by this other address, which no kernel may use.
  char *host_alias = nullptr;
};

auto &by_end = *new std::map<const char *, std::unique_ptr<Allocation>>;
auto &foreign_bytes = *new std::map<const char *, size_t, std::greater<>>; // by start

char *address(cu_pointer pointer) {
  return reinterpret_cast<char *>(pointer); // NOLINT(performance-no-int-to-ptr)
}

Allocation *holding(const void *pointer) {
  auto found = by_end.upper_bound(static_cast<const char *>(pointer));
  return found != by_end.end() && found->second->begin() <= pointer ? found->second.get() : nullptr;
}

// Maps the same pages a second time, for good. Gives where the allocation begins there.
char *alias(Allocation &allocation) {
  char *pages = allocation.mapping.begin();
  const size_t bytes = allocation.mapping.end() - pages;
  const int file = memfd_create("alias", MFD_CLOEXEC);
  if (ftruncate(file, off_t(bytes)) != 0) abort();
  memset(mmap(pages, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0), poison,
         bytes);
  auto *other =
      static_cast<char *>(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
  close(file);
  return allocation.host_alias = other + (allocation.begin() - pages);
}

// The address that kernels know a host's by.
char *on_device(void *host) {
  char *at = static_cast<char *>(host);
  for (const auto &[end, allocation] : by_end)
    if (allocation->host_alias && allocation->host_alias <= at &&
        at < allocation->host_alias + allocation->bytes)
      return allocation->begin() + (at - allocation->host_alias);
  return at;
}

cu_result check_range(const void *pointer, size_t bytes) {
  if (bytes == 0) return SUCCESS;
  const Allocation *allocation = holding(pointer);
  if (allocation && bytes <= size_t(allocation->end() - static_cast<const char *>(pointer)))
    return SUCCESS;
  auto foreign = foreign_bytes.lower_bound(static_cast<const char *>(pointer));
  if (foreign != foreign_bytes.end() &&
      static_cast<const char *>(pointer) + bytes <= foreign->first + foreign->second)
    return SUCCESS;
  return refuse(ERROR_INVALID_VALUE, "%zu bytes at %p are not in one allocation", bytes, pointer);
}

cu_result allocate(char **pointer, size_t bytes, bool pinned) {
  SIM_TRY(check_context());
  if (bytes == 0) return refuse(ERROR_INVALID_VALUE, "an allocation of no bytes");
  size_t &used = current_context()->allocated_bytes;
  if (!pinned && bytes > settings().memory_bytes - used) return ERROR_OUT_OF_MEMORY;
  auto allocation = std::make_unique<Allocation>(bytes, pinned);
  if (!allocation->mapping.begin()) return ERROR_OUT_OF_MEMORY;
  std::fill(allocation->mapping.begin(), allocation->mapping.end(), char(poison));
  if (!pinned) used += bytes;
  (pinned ? ledger.host_allocations : ledger.allocations)++;
  *pointer = allocation->begin();
  by_end.emplace(*pointer + bytes, std::move(allocation));
  return SUCCESS;
}

cu_result release(const void *pointer, bool pinned) {
  SIM_TRY(check_context());
  const Allocation *allocation = holding(pointer);
  if (!allocation || allocation->begin() != pointer || allocation->pinned != pinned)
    return refuse(ERROR_INVALID_VALUE, "%p is not an allocation of that kind", pointer);
  if (allocation->context != current_context())
    return refuse(ERROR_INVALID_CONTEXT, "%p belongs to another context", pointer);
  SIM_TRY(synchronize_context());
  if (!pinned) allocation->context->allocated_bytes -= allocation->bytes;
  (pinned ? ledger.host_allocations : ledger.allocations)--;
  by_end.erase(allocation->end());
  return SUCCESS;
}

// The last kernel to run may have been another GPU's.
template <class T> T *reached(T *pointer) {
  if (Allocation *allocation = holding(pointer)) allocation->mapping.set_reachable(true);
  return pointer;
}

Command copying(void *to, const void *from, size_t bytes) {
  return [=] {
    memmove(reached(to), reached(from), bytes);
    return SUCCESS;
  };
}

cu_result enqueue_copy(void *to, const void *from, size_t bytes, cu_stream stream) {
  SIM_TRY(check_range(to, bytes));
  SIM_TRY(check_range(from, bytes));
  return enqueue(stream, [=] {
    // A graph may be launched after its memory was freed.
    if (check_range(to, bytes) || check_range(from, bytes)) return cu_result(ERROR_ILLEGAL_ADDRESS);
    return copying(to, from, bytes)();
  });
}

} // namespace

void add_foreign_range(void *begin, size_t bytes) {
  foreign_bytes[static_cast<char *>(begin)] = bytes;
}

void remove_foreign_range(void *begin) { foreign_bytes.erase(static_cast<char *>(begin)); }

cu_result with_memory_guarded(cu_context context, const Command &kernel) {
  for (const auto &[end, allocation] : by_end)
    allocation->mapping.set_reachable(allocation->context == context || allocation->pinned);
  SIM_TRY(kernel());
  for (const auto &[end, allocation] : by_end)
    if (allocation->context == context && !allocation->slack_is_intact())
      return refuse(ERROR_ILLEGAL_ADDRESS, "a kernel wrote just outside the %zu bytes at %p",
                    allocation->bytes, static_cast<void *>(allocation->begin()));
  return SUCCESS;
}

cu_result api::MemAlloc(cu_pointer *pointer, size_t bytes) {
  char *start = nullptr;
  SIM_TRY(allocate(&start, bytes, false));
  *pointer = reinterpret_cast<cu_pointer>(start);
  return SUCCESS;
}

cu_result api::MemHostAlloc(void **pointer, size_t bytes, unsigned flags) {
  constexpr unsigned write_combined = 4;
  SIM_TRY(allocate(reinterpret_cast<char **>(pointer), bytes, true));
  if (flags & write_combined && settings().plain_memory) *pointer = alias(*holding(*pointer));
  return SUCCESS;
}

cu_result allocate_managed(cu_pointer *pointer, size_t bytes, unsigned) {
  char *start = nullptr;
  SIM_TRY(allocate(&start, bytes, true));
  holding(start)->managed = true;
  *pointer = reinterpret_cast<cu_pointer>(start);
  return SUCCESS;
}

cu_result api::MemFree(cu_pointer pointer) { return release(address(pointer), false); }
cu_result api::MemFreeHost(void *pointer) { return release(pointer, true); }

cu_result api::MemHostGetDevicePointer(cu_pointer *pointer, void *host, unsigned) {
  SIM_TRY(check_context());
  host = on_device(host);
  if (!holding(host) || !holding(host)->pinned)
    return refuse(ERROR_INVALID_VALUE, "%p is not pinned", host);
  *pointer = reinterpret_cast<cu_pointer>(host);
  return SUCCESS;
}

// Memory that the driver does not know is no error: it gets these defaults.
cu_result api::PointerGetAttributes(unsigned count, int *attributes, void **values,
                                    cu_pointer pointer) {
  SIM_TRY(check_started());
  char *at = on_device(address(pointer));
  const Allocation *known = holding(at);
  char *on_host = !known || !known->pinned ? nullptr
                  : known->host_alias      ? known->host_alias + (at - known->begin())
                                           : at;
  int type = !known ? 0 : known->pinned ? GP_CU_MEMORYTYPE_HOST : GP_CU_MEMORYTYPE_DEVICE;
  for (unsigned k = 0; k < count; k++) {
    auto give = [to = values[k]](auto value) { *static_cast<decltype(value) *>(to) = value; };
    switch (attributes[k]) {
    case GP_CU_POINTER_ATTRIBUTE_CONTEXT: give(known ? known->context : nullptr); break;
    case GP_CU_POINTER_ATTRIBUTE_MEMORY_TYPE: give(type); break;
    case GP_CU_POINTER_ATTRIBUTE_IS_MANAGED: give(int(known && known->managed)); break;
    case GP_CU_POINTER_ATTRIBUTE_HOST_POINTER: give(on_host); break;
    case GP_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: give(known ? known->context->ordinal : -2); break;
    case GP_CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: give(known ? known->begin() : nullptr); break;
    case GP_CU_POINTER_ATTRIBUTE_RANGE_SIZE: give(known ? known->bytes : 0); break;
    default:
      return refuse(ERROR_NOT_SUPPORTED, "pointer attribute %d is not modelled", attributes[k]);
    }
  }
  return SUCCESS;
}

// Any memory is read only when the copy runs, as NVIDIA promises no more.
cu_result api::MemcpyHtoDAsync(cu_pointer to, const void *from, size_t bytes, cu_stream stream) {
  if (holding(from)) return enqueue_copy(address(to), from, bytes, stream);
  SIM_TRY(check_range(address(to), bytes));
  return enqueue(stream, copying(address(to), from, bytes));
}

// Only a copy to memory that is not pinned waits.
cu_result api::MemcpyDtoHAsync(void *to, cu_pointer from, size_t bytes, cu_stream stream) {
  if (holding(to)) return enqueue_copy(to, address(from), bytes, stream);
  SIM_TRY(check_range(address(from), bytes));
  SIM_TRY(enqueue(stream, copying(to, address(from), bytes)));
  return StreamSynchronize(stream);
}

cu_result api::MemcpyDtoDAsync(cu_pointer to, cu_pointer from, size_t bytes, cu_stream stream) {
  if (to != from && to < from + bytes && from < to + bytes)
    return refuse(ERROR_INVALID_VALUE, "a copy between ranges that overlap is undefined");
  return enqueue_copy(address(to), address(from), bytes, stream);
}

cu_result api::MemsetD8Async(cu_pointer to, unsigned char value, size_t bytes, cu_stream stream) {
  SIM_TRY(check_range(address(to), bytes));
  return enqueue(stream, [=] {
    if (check_range(address(to), bytes)) return ERROR_ILLEGAL_ADDRESS;
    std::fill_n(reached(address(to)), bytes, char(value));
    return SUCCESS;
  });
}

} // namespace sim
