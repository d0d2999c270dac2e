// The symbols of a compiled program, and the notes in its functions' code.
#pragma once

#include "device/abi.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace sim {

struct Symbol {
  std::string name;
  char *address;
  size_t bytes;
  bool is_function, is_marked_global; // __global__
};

// A program's library, loaded from a file of its own.
class Library {
public:
  explicit Library(std::string_view file);
  Library(const Library &) = delete;
  Library &operator=(const Library &) = delete;
  ~Library();

  std::string problem; // empty if it is loaded
  std::vector<Symbol> symbols;
  std::vector<gp_sim::Export> exports;

  // These give NULL if there is none.
  const Symbol *named(std::string_view name) const;
  const Symbol *at(const void *address) const;
  const gp_sim::Kernel *kernel_at(const void *address) const;

private:
  void *handle = nullptr;
};

// The numbers that `function` holds in notes of one kind.
std::vector<unsigned> notes_in(const Symbol &function, gp_sim::Note kind);

} // namespace sim
