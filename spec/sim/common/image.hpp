// What the stand-in NVRTC hands the stand-in driver in place of a cubin or PTX: this header, then
// a shared library for the host. As PTX, it comes after a listing and that listing's zero.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sim {

struct ImageHeader {
  static constexpr uint64_t expected_magic = 0x6d69732d464c457f; // "\177ELF-sim"

  uint64_t magic;
  uint64_t library_bytes;
  uint64_t library_hash;
  int32_t arch;
  int32_t compiler_version;
  int32_t is_ptx;
  uint32_t static_shared_bytes;
};

constexpr unsigned default_shared_limit = 48 * 1024, module_shared_limit = 768 * 1024;

// The size of the library's thread-local segment, where `__shared__` variables go.
unsigned static_shared_bytes(std::string_view library);

std::string read_file(const std::string &path);
bool write_file(const std::string &path, std::string_view contents);

// A new folder, removed with what it holds unless the settings say to keep files.
class TemporaryFolder {
public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder &) = delete;
  TemporaryFolder &operator=(const TemporaryFolder &) = delete;
  ~TemporaryFolder();

  std::string operator/(const std::string &name) const { return path + "/" + name; }

private:
  std::string path;
};

} // namespace sim
