#include "image.hpp"

#include "settings.hpp"

#include <cstdio>
#include <cstdlib>
#include <elf.h>
#include <filesystem>

namespace sim {

unsigned static_shared_bytes(std::string_view library) {
  const auto *file = reinterpret_cast<const Elf64_Ehdr *>(library.data());
  const auto *segments = reinterpret_cast<const Elf64_Phdr *>(library.data() + file->e_phoff);
  for (int k = 0; k < file->e_phnum; k++)
    if (segments[k].p_type == PT_TLS) return unsigned(segments[k].p_memsz + 15) / 16 * 16;
  return 0;
}

std::string read_file(const std::string &path) {
  std::string contents;
  if (FILE *file = fopen(path.c_str(), "rbe")) {
    char piece[4096];
    while (size_t bytes = fread(piece, 1, sizeof piece, file)) contents.append(piece, bytes);
    fclose(file);
  }
  return contents;
}

bool write_file(const std::string &path, std::string_view contents) {
  std::error_code ignored; // opening the file fails in its turn
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
  FILE *file = fopen(path.c_str(), "wbe");
  if (!file) return false;
  bool whole = fwrite(contents.data(), 1, contents.size(), file) == contents.size();
  return fclose(file) == 0 && whole;
}

TemporaryFolder::TemporaryFolder() {
  // The count keeps names apart for good: the loader takes a name it has seen for the same library.
  static int count;
  path = settings().temporary_folder + "/gpuprim-sim-" +
         std::to_string(__atomic_add_fetch(&count, 1, __ATOMIC_RELAXED)) + "-XXXXXX";
  if (!mkdtemp(path.data())) {
    perror(path.c_str());
    abort();
  }
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  if (!settings().keep_files) std::filesystem::remove_all(path, ignored);
}

} // namespace sim
