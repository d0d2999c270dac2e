// Compiles only if our declarations agree with NCCL's own header.
#include <nccl.h>
#include <type_traits>

#include "cuda/nccl.h"

static_assert(sizeof(gp_nccl_id) == sizeof(ncclUniqueId));
static_assert(GP_NCCL_SUCCESS == int(ncclSuccess) && GP_NCCL_BYTE == int(ncclInt8));

// We declare NCCL's enumerations as int.
template <class T> using Plain = std::conditional_t<std::is_enum_v<T>, int, T>;
template <class Result, class... Parameters>
auto plain(Result (*)(Parameters...)) -> Plain<Result> (*)(Plain<Parameters>...);

#define gp_nccl_id ncclUniqueId
#define SAME_FUNCTION(result, name, parameters)                                                    \
  static_assert(std::is_same_v<result(*) parameters, decltype(plain(nccl##name))>);
GP_NCCL_FUNCTIONS(SAME_FUNCTION)
