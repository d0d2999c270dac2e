#include "symbols.hpp"

#include "image.hpp"

#include <algorithm>
#include <cstring>
#include <dlfcn.h>
#include <link.h>

namespace sim {
namespace {

std::vector<Symbol> read_symbols(const char *file, char *base) {
  const auto *header = reinterpret_cast<const Elf64_Ehdr *>(file);
  const auto *sections = reinterpret_cast<const Elf64_Shdr *>(file + header->e_shoff);
  const auto *table = std::find_if(sections, sections + header->e_shnum,
                                   [](auto &section) { return section.sh_type == SHT_SYMTAB; });
  const char *names = file + sections[table->sh_link].sh_offset;
  const auto *first = reinterpret_cast<const Elf64_Sym *>(file + table->sh_offset);
  std::vector<Symbol> symbols;
  for (const auto *entry = first; entry < first + table->sh_size / sizeof *first; entry++) {
    int type = ELF64_ST_TYPE(entry->st_info);
    if (entry->st_size == 0 || (type != STT_FUNC && type != STT_OBJECT)) continue;
    symbols.push_back({names + entry->st_name, base + entry->st_value, entry->st_size,
                       type == STT_FUNC, ELF64_ST_VISIBILITY(entry->st_other) == STV_PROTECTED});
  }
  return symbols;
}

template <class Item, class Test> const Item *find(const std::vector<Item> &items, Test test) {
  auto found = std::find_if(items.begin(), items.end(), test);
  return found == items.end() ? nullptr : &*found;
}

} // namespace

Library::Library(std::string_view file) {
  TemporaryFolder folder;
  std::string path = folder / "module.so";
  if (!write_file(path, file)) {
    problem = "cannot write " + path;
    return;
  }
  link_map *map = nullptr;
  handle = dlopen(path.c_str(), RTLD_NOW);
  if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &map) != 0) {
    problem = dlerror();
    return;
  }
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  symbols = read_symbols(file.data(), reinterpret_cast<char *>(map->l_addr));
  const auto *entry = static_cast<const gp_sim::Export *>(dlsym(handle, "gp_sim_exports"));
  for (; entry->address; entry++) exports.push_back(*entry);
}

Library::~Library() {
  if (handle) dlclose(handle);
}

const Symbol *Library::named(std::string_view name) const {
  return find(symbols, [&](const Symbol &symbol) { return symbol.name == name; });
}

const Symbol *Library::at(const void *address) const {
  return find(symbols, [&](const Symbol &symbol) { return symbol.address == address; });
}

const gp_sim::Kernel *Library::kernel_at(const void *address) const {
  const auto *found = find(exports, [&](auto &entry) { return entry.address == address; });
  return found && found->kernel->run ? found->kernel : nullptr;
}

std::vector<unsigned> notes_in(const Symbol &function, gp_sim::Note kind) {
  constexpr std::string_view long_nop = "\x0f\x1f\x80";
  std::string_view code(function.address, function.bytes);
  std::vector<unsigned> numbers;
  for (size_t at = 0; (at = code.find(long_nop, at)) != code.npos && at + 7 <= code.size(); at++) {
    unsigned word;
    memcpy(&word, &code[at + long_nop.size()], sizeof word);
    if (word >> gp_sim::note_bits == unsigned(kind))
      numbers.push_back(word & ((1u << gp_sim::note_bits) - 1));
  }
  return numbers;
}

} // namespace sim
