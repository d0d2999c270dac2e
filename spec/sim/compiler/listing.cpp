#include "listing.hpp"

#include <cstring>
#include <map>

namespace sim {
namespace {

using Functions = std::map<const char *, const Symbol *>;

std::string list_body(const Symbol &function, const Functions &functions) {
  std::string body;
  for (unsigned note : notes_in(function, gp_sim::Note::threads))
    body += "\t// gpuprim threads " + std::to_string(note >> 11) + " " +
            std::to_string(note & 0x7ff) + "\n";
  for (const char *at = function.address; at + 5 <= function.address + function.bytes; at++) {
    if (*at != '\xe8') continue; // a call, by its distance
    int distance;
    memcpy(&distance, at + 1, sizeof distance);
    auto callee = functions.find(at + 5 + distance);
    if (callee != functions.end()) body += "\tcall " + callee->second->name + ";\n";
  }
  return body;
}

} // namespace

std::string list_as_ptx(const Library &library) {
  Functions functions;
  std::string text, uses;
  for (const Symbol &symbol : library.symbols) {
    if (symbol.is_function) {
      functions[symbol.address] = &symbol;
    } else if (symbol.name.find("gp_sim") == std::string::npos &&
               symbol.name.find('.') == std::string::npos) {
      text += ".global .b8 " + symbol.name + "[" + std::to_string(symbol.bytes) + "];\n";
      uses += "\tmov.u64 %rd1, " + symbol.name + ";\n";
    }
  }
  for (const auto &[address, function] : functions) {
    bool is_kernel = function->is_marked_global || library.kernel_at(address);
    text += (is_kernel ? ".visible .entry " : ".func ") + function->name + "()\n{\n" +
            list_body(*function, functions) + "}\n";
  }
  return text + ".func uses_every_variable()\n{\n" + uses + "}\n";
}

} // namespace sim
