#pragma once

#include <string>

namespace sim {

// Rewords the two things in CUDA source that no macro can make plain C++ of: __launch_bounds__ and
// extern __shared__. Lines keep their numbers.
std::string rewrite_for_host(std::string source);

} // namespace sim
