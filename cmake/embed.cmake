# Writes OUTPUT, a C file that holds every kernel source under ROOT as bytes, with a digest of all.
# kernels/cuda/x.cuh is included as <gpuprim/x.cuh>; any other kernels/d/x as <gpuprim/d/x>.
file(GLOB_RECURSE paths RELATIVE "${ROOT}" "${ROOT}/*.h" "${ROOT}/*.hpp" "${ROOT}/*.cuh")
list(SORT paths)

set(index 0)
foreach(path IN LISTS paths)
  file(READ "${ROOT}/${path}" hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(REGEX REPLACE "^cuda/" "" name "${path}")
  string(APPEND arrays "static const unsigned char file${index}[] = {${bytes}0};\n")
  string(APPEND names "\"gpuprim/${name}\",")
  string(APPEND texts "(const char *)file${index},")
  string(SHA256 digest "${digest}${name}${hex}")
  math(EXPR index "${index} + 1")
endforeach()

file(WRITE "${OUTPUT}" "#include \"jit/headers.h\"
${arrays}
const char *const gp_header_names[] = {${names}};
const char *const gp_header_texts[] = {${texts}};
const int gp_header_count = ${index};
const char gp_headers_digest[] = \"${digest}\";
")
