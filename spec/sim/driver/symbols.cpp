// Questions about a loaded module. Weak, so that a definition in modules.cpp takes their place.
#include "driver.hpp"

namespace sim {

[[gnu::weak]] cu_result api::ModuleGetGlobal(cu_pointer *, size_t *, cu_module, const char *name) {
  return refuse(ERROR_NOT_FOUND, "no variable %s", name);
}

[[gnu::weak]] cu_result api::FuncGetAttribute(int *, int attribute, cu_function) {
  return refuse(ERROR_NOT_SUPPORTED, "function attribute %d is not modelled", attribute);
}

} // namespace sim
