# Writes OUTPUT, a C file that holds the sources under ROOT as bytes, with a digest of all.
#
#   KIND=header  kernels/cuda/x.cuh is included as <gpuprim/x.cuh>; kernels/d/x as <gpuprim/d/x>
#   KIND=script  lua/gpuprim/x.lua and x/init.lua are required as "gpuprim.x"
if(KIND STREQUAL "header")
  file(GLOB_RECURSE paths RELATIVE "${ROOT}" "${ROOT}/*.h" "${ROOT}/*.hpp" "${ROOT}/*.cuh")
else()
  file(GLOB_RECURSE paths RELATIVE "${ROOT}" "${ROOT}/*.lua")
  list(FILTER paths EXCLUDE REGEX "^gpuprim/(cli|types)/")
endif()
list(SORT paths)

set(index 0)
foreach(path IN LISTS paths)
  file(READ "${ROOT}/${path}" hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  if(KIND STREQUAL "header")
    string(REGEX REPLACE "^cuda/" "" name "${path}")
    string(PREPEND name "gpuprim/")
  else()
    string(REGEX REPLACE "(/init)?\\.lua$" "" name "${path}")
    string(REPLACE "/" "." name "${name}")
  endif()
  string(APPEND arrays "static const unsigned char file${index}[] = {${bytes}0};\n")
  string(APPEND names "\"${name}\",")
  string(APPEND texts "(const char *)file${index},")
  string(SHA256 digest "${digest}${name}${hex}")
  math(EXPR index "${index} + 1")
endforeach()

file(WRITE "${OUTPUT}" "${arrays}
const char *const gp_${KIND}_names[] = {${names}};
const char *const gp_${KIND}_texts[] = {${texts}};
const int gp_${KIND}_count = ${index};
const char gp_${KIND}s_digest[] = \"${digest}\";
")
