# Set-up that the scripts share. It writes to standard error only, and reads no standard input.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv

say() { echo "tallyset: $*" >&2; }

# Conda and other systems bring their own packages; CMake names any library that is missing there.
uses_apt() { command -v apt-get >/dev/null && [[ ! -d ${CONDA_PREFIX:-/none}/include/hwy ]]; }

# Installs those of the given Debian packages that are missing.
need_packages() {
  uses_apt || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      say "packages are missing. As root, run: apt-get install ${missing[*]}"
      exit 1
    fi
    as_root=(sudo)
  fi
  say "installing ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  "${apt[@]}" update || say "some package lists could not be updated; trying with the others"
  "${apt[@]}" install --yes --no-remove --no-install-recommends "${missing[@]}" >/dev/null
} </dev/null >&2

# The compiler and the libraries. Through ccache, the command, the Python package and the wheel
# share one compilation of the library, for which all must name the same compiler.
need_toolchain() {
  local packages=(g++ cmake ninja-build ccache libfmt-dev libhwy-dev libxxhash-dev
    libzstd-dev libutf8proc-dev zlib1g-dev)
  # Versions of Boost exclude each other, so one that is there stays.
  [[ -d /usr/include/boost ]] || packages+=(libboost-dev)
  need_packages "${packages[@]}"
  export CXX=${CXX:-g++} CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
  if command -v ccache >/dev/null; then
    export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1
    export CCACHE_SLOPPINESS=locale # Where none is set, Python sets one for what it starts.
  fi
}

# Usage: build PRESET TARGET [CMAKE OPTION...]
build() {
  cmake -S "$root" --preset "$1" --log-level=WARNING "${@:3}" >/dev/null
  cmake --build "$root/build/$1" --target "$2"
} </dev/null >&2

# Builds the command unless it is newer than every source. Runs in one pipeline take turns.
need_command() {
  local stamp=$root/build/release/built
  mkdir -p "$root/build/release"
  {
    flock 9
    if [[ ! -x $root/build/release/tallyset || ! -e $stamp ||
      $(cd "$root" && find CMake* cmake cli include src -newer "$stamp" -print -quit) ]]; then
      need_toolchain
      say "building build/release/tallyset"
      touch "$stamp.next"
      build release tallyset_command
      mv "$stamp.next" "$stamp"
    fi
  } 9>"$stamp.lock"
}

# Installs Python packages into .venv, creating it first if need be.
need_python() {
  if [[ ! -x $venv/bin/pip ]]; then
    need_packages python3 python3-dev python3-venv
    say "creating .venv"
    python3 -m venv "$venv"
  fi
  say "pip install $* (into .venv)"
  "$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile "$@"
} </dev/null >&2

# Installs this tree's Python package with the given extras, such as "test,spark". Building it
# with the tools in .venv, and not in a throwaway environment, keeps later builds incremental.
need_package() {
  need_toolchain
  need_python nanobind scikit-build-core setuptools wheel # The last two build PySpark.
  need_python --no-build-isolation "${root}[$1]"
}

# What the report's tests drive.
need_browser() {
  need_python playwright
  command -v chromium >/dev/null && return
  if uses_apt && grep -qx ID=debian /etc/os-release; then
    need_packages chromium
  else
    # Ubuntu's Chromium is a snap, which does not run in containers.
    say "installing Playwright's Chromium"
    "$venv/bin/playwright" install --with-deps --only-shell chromium
  fi
}

# Unpacks the sources of the libraries that wheels compile for themselves. apt gets a list of
# repositories of its own for that, since the system's seldom names source packages.
need_library_sources() {
  local folder=$root/build/wheel/sources package
  [[ ! -e $folder/finished ]] || return 0
  say "fetching the sources of zlib, zstd, utf8proc and GoogleTest"
  rm -rf "$folder" && mkdir -p "$folder"/apt/{lists/partial,parts}
  for package in /etc/apt/sources.list /etc/apt/sources.list.d/*; do
    [[ ! -f $package ]] ||
      sed -E 's/^(Types: )?deb( .*)?$/\1deb-src\2/' "$package" >"$folder/apt/parts/${package##*/}"
  done
  local apt=(apt-get -qq -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$folder/apt/parts"
    -o Dir::State::Lists="$folder/apt/lists" -o Dir::Cache="$folder/apt" -o APT::Sandbox::User="$(id -un)")
  "${apt[@]}" update 2>/dev/null || true # Other repositories may have no sources.
  (cd "$folder/apt" && "${apt[@]}" source zlib libzstd utf8proc googletest >/dev/null)
  for package in zlib zstd utf8proc googletest; do mv "$folder"/apt/*"$package"-*/ "$folder/$package"; done
  touch "$folder/finished"
} </dev/null >&2

need_wheel_tools() {
  need_packages ca-certificates cmake dpkg-dev ninja-build
  need_python --requirement "$root/tools/requirements.txt"
  need_library_sources
  export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
}
