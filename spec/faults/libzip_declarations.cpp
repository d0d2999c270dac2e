// Compiles only if our declarations agree with libzip's own header.
#include <stddef.h>
#include <type_traits>
#include <zip.h>

#include "foreign/libzip.h"

#define SAME_FIELD(Ours, Theirs, name)                                                             \
  static_assert(sizeof(Ours) == sizeof(Theirs) &&                                                  \
                offsetof(Ours, name) == offsetof(Theirs, name) &&                                  \
                sizeof(Ours::name) == sizeof(Theirs::name))
SAME_FIELD(gp_zip_stat, zip_stat_t, name);
SAME_FIELD(gp_zip_stat, zip_stat_t, size);
SAME_FIELD(gp_zip_error, zip_error_t, str);
static_assert(GP_ZIP_RDONLY == ZIP_RDONLY);

#define gp_zip_stat zip_stat_t
#define gp_zip_error zip_error_t
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define SAME_FUNCTION(result, name, parameters)                                                    \
  static_assert(std::is_same_v<result parameters, decltype(zip_##name)>);
GP_LIBZIP_FUNCTIONS(SAME_FUNCTION)
