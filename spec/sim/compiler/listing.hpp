#pragma once

#include "common/symbols.hpp"

namespace sim {

// In the manner of PTX: the library's variables, its kernels and functions, their calls, and their
// notes of the threads that they need. It has no instructions.
std::string list_as_ptx(const Library &library);

} // namespace sim
