# shellcheck shell=bash
# Sourced by the other scripts: installs what is missing, and builds the module.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

fail() {
  echo "$*" >&2
  exit 1
}

# Prints the comment at the top of the calling script.
usage() { sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"; }

has_command() { command -v "$1" >/dev/null; }

has_lua_module() { lua5.4 -e "os.exit(package.searchpath('$1', package.path) ~= nil)" 2>/dev/null; }

has_lua_headers() {
  local prefixes prefix
  IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}:/usr/local:/usr"
  for prefix in "${prefixes[@]}"; do
    grep -qs 'LUA_VERSION_NUM\s*504' "$prefix"/include/{lua*/,}lua.h && return
  done
  return 1
}

# Looks for what a Debian package provides, since it may have come from somewhere else.
has_package() {
  case $1 in
    liblua5.4-dev) has_lua_headers ;;
    libluajit-5.1-dev) compgen -G "/usr/include/luajit-*/luajit.h" >/dev/null ;;
    lua-busted) has_lua_module busted.runner ;;
    lua-system) has_lua_module system ;;
    python3-numpy) python3 -c 'import numpy' 2>/dev/null || /usr/bin/python3 -c 'import numpy' 2>/dev/null ;;
    python3-scipy) python3 -c 'import scipy' 2>/dev/null || /usr/bin/python3 -c 'import scipy' 2>/dev/null ;;
    libzip-dev) compgen -G "/usr/lib*/libzip.so.[45]" >/dev/null || compgen -G "/usr/lib/*/libzip.so.[45]" >/dev/null ;;
    lua-check) has_command luacheck ;;
    libclang-rt-dev) compgen -G "/usr/lib/llvm-*/lib/clang/*/lib/*/*fuzzer*" >/dev/null ;;
    libgl1) compgen -G "/usr/lib/*/libGL.so.1" >/dev/null ;;
    libgl1-mesa-dri) compgen -G "/usr/lib/*/dri/swrast_dri.so" >/dev/null ;;
    libopenmpi-dev) has_command mpicc ;;
    openmpi-bin) has_command mpirun ;;
    musl-tools) has_command musl-gcc ;;
    qemu-user) has_command qemu-aarch64 ;;
    g++-aarch64-linux-gnu) has_command aarch64-linux-gnu-g++ ;;
    g++-mingw-w64-x86-64-win32) has_command x86_64-w64-mingw32-g++ ;;
    wine64) compgen -G "/usr/lib/wine/wine64" >/dev/null ;;
    wine64-tools) has_command winegcc ;;
    python3-pip) python3 -m pip --version >/dev/null 2>&1 ;;
    xvfb) has_command xvfb-run ;;
    locales) [[ -e /usr/share/i18n/SUPPORTED ]] ;;
    *) has_command "$1" ;;
  esac
}

# alone NAME COMMAND...: CI runs two steps at once, and they take turns at what has that name.
alone() {
  mkdir -p "$root/build/locks"
  flock "$root/build/locks/$1" "${@:2}"
}

# need PACKAGE...: installs the missing ones if that takes no password, or else says how to.
need() {
  local package missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
  for package; do has_package "$package" || missing+=("$package"); done
  ((${#missing[@]})) || return 0
  has_command apt-get || fail "Install these first (the names are Debian's): ${missing[*]}"
  if ((EUID != 0)); then
    sudo -n true 2>/dev/null ||
      fail "Run this first: sudo apt-get update && sudo apt-get install -y ${missing[*]}"
    as_root=(sudo -n "${as_root[@]}")
  fi
  echo "Installing ${missing[*]}" >&2
  quietly alone apt "${as_root[@]}" apt-get update
  quietly alone apt "${as_root[@]}" apt-get install -y --no-install-recommends "${missing[@]}"
}

# from_conda FOLDER FILE PACKAGE...: for what Debian does not package. FILE shows that it is there.
from_conda() {
  [[ ! -e $1/$2 ]] || return 0
  has_command micromamba || fail "Install micromamba, which fetches $3 from conda-forge."
  quietly alone conda micromamba create -y -p "$1" -c conda-forge "${@:3}"
}

# need_source PACKAGE: unpacks Debian's source in build/tools/PACKAGE-source. It uses lists of our
# own, so that the system's stay as they are.
need_source() {
  local folder=$root/build/tools/$1-source
  [[ ! -e $folder/src/lua.h ]] || return 0
  mkdir -p "$folder/lists/partial"
  # shellcheck disable=SC2016 # these are apt's own variables
  apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) main' \
    'Created-By: Packages' 'Component: main' | sort -u >"$folder/sources.list"
  local apt=(apt-get -o Dir::Etc::sourcelist="$folder/sources.list" -o Dir::Etc::sourceparts=-
    -o Dir::State::lists="$folder/lists" -o Dir::Cache="$folder" -o APT::Sandbox::User="$(id -un)")
  quietly "${apt[@]}" update
  (cd "$folder" && quietly "${apt[@]}" source --download-only "$1")
  # Some archives have one more folder around them.
  tar -xf "$folder/$1"_*.orig.tar.?z -C "$folder" --transform='s,^lua-[0-9.]*/,,'
}

lua55=$root/build/tools/lua5.5
need_lua55() { from_conda "$lua55" bin/luarocks lua=5.5 luarocks; }

# want PACKAGE...: the same, but all that does not use them works without.
want() { (need "$@") || echo "Going on without $*." >&2; }

# shellcheck disable=SC2034 # for the scripts that source this one
toolchain=(lua5.4 liblua5.4-dev cmake make g++)

# Runs a command, and shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || fail "$output"$'\n'"Failed: $*"
}

# build FOLDER [CMAKE OPTION]...
build() {
  echo "Building in ${1#"$root"/}" >&2
  quietly alone "${1##*/}" cmake -S "$root" -B "$@"
  quietly alone "${1##*/}" cmake --build "$1" --parallel "$(nproc)"
}

# use_build FOLDER: makes `require "gpuprim"` find that build and this checkout's Lua files.
use_build() {
  export LUA_CPATH="$1/?.so;${LUA_CPATH_5_4:-${LUA_CPATH:-;}}"
  local ours="$root/lua/?.lua;$root/lua/?/init.lua;$root/?.lua"
  export LUA_PATH="$ours;${LUA_PATH_5_4:-${LUA_PATH:-;}}"
  unset LUA_{,C}PATH_5_{4,5}
}

# The patterns that find Busted's assertions, which are plain Lua, for another interpreter.
luassert_path() {
  lua5.4 -e 'local folder = package.searchpath("luassert", package.path):match "^(.*)/luassert"
    print(folder .. "/?.lua;" .. folder .. "/?/init.lua")'
}

# Kernels compiled for the stand-in depend on its headers, which gpuprim's cache cannot know of.
use_spec_cache() {
  local version
  version=$(cat "$root"/spec/sim/device/* | cksum)
  export GPUPRIM_CACHE_DIR=${GPUPRIM_CACHE_DIR:-$root/build/cache-${version%% *}}
}

# step NAME COMMAND...: runs one of several checks, and goes on if it fails. Were the command tested
# by `if` or `||`, bash would ignore the failures inside it.
failed_steps=0
step() {
  local start=$SECONDS status outcome=ok
  set +e
  (
    set -e
    "${@:2}"
  )
  status=$?
  set -e
  ((status == 0)) || outcome=FAILED failed_steps=$((failed_steps + 1))
  echo "== $1: $outcome in $((SECONDS - start)) s"
}
