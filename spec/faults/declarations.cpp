// Compiles only if our declarations of the driver and NVRTC agree with the toolkit's headers.
extern "C" {
#include "cuda/driver.h"
#include "cuda/nvrtc.h"
}
#include "driver/driver.hpp"

#include <stdlib.h>
#include <type_traits>

// In cuda.h a constant starts with either CU_ or CUDA_. The other name finds one of these zeros,
// which the toolkit's own names hide.
#define DECLARE_ZEROS(name, value) [[maybe_unused]] constexpr int CU_##name = 0, CUDA_##name = 0;
GP_DRIVER_CONSTANTS(DECLARE_ZEROS)

namespace toolkit {
#include <cuda.h>
#include <nvrtc.h>

// We declare the toolkit's enumerations as int.
template <class T, bool = std::is_enum_v<T>> struct Plain { using type = T; };

template <class T> struct Plain<T, true> {
  static_assert(sizeof(T) == sizeof(int));
  using type = int;
};

template <class Result, class... Parameters> struct Plain<Result(Parameters...), false> {
  using type = typename Plain<Result>::type (*)(typename Plain<Parameters>::type...);
};

#define SAME_TYPE(ours, theirs)                                                                    \
  static_assert(std::is_same_v<decltype(ours), Plain<decltype(theirs)>::type>, #theirs);
#define CHECK_DRIVER(name, parameters) SAME_TYPE(gp_driver::name, cu##name)
#define CHECK_NVRTC(name, parameters) SAME_TYPE(gp_nvrtc::name, nvrtc##name)
GP_DRIVER_FUNCTIONS(CHECK_DRIVER)
GP_NVRTC_FUNCTIONS(CHECK_NVRTC)

#define CHECK_RESULT(name, value) static_assert(CUDA_##name == (value), #name);
SIM_RESULTS(CHECK_RESULT)

#define CHECK_CONSTANT(name, value) static_assert(CU_##name + CUDA_##name == (value), #name);
GP_DRIVER_CONSTANTS(CHECK_CONSTANT)

static_assert(GP_NVRTC_SUCCESS == int(NVRTC_SUCCESS));
static_assert(GP_NVRTC_ERROR_OUT_OF_MEMORY == int(NVRTC_ERROR_OUT_OF_MEMORY));

} // namespace toolkit
