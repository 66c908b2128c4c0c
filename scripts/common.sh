# Shared by the project's scripts, which source it. It changes to the repository's root.
# shellcheck shell=bash

set -euo pipefail
caller_dir=$PWD
cd -P "$(dirname "${BASH_SOURCE[0]}")/.."

# Debian's and Ubuntu's names. The tests also build the benchmarks, so that those cannot rot.
library_packages=(libcli11-dev libfmt-dev libxxhash-dev libzstd-dev zlib1g-dev libsqlite3-dev
  libsimdjson-dev libprotozero-dev libbabeltrace2-dev libvulkan-dev opencl-c-headers libdw-dev
  libcpp-httplib-dev libnghttp2-dev libcurl4-openssl-dev)
build_packages=(g++ cmake ninja-build pkg-config glslang-tools esbuild python3-dev libglvnd-dev
  "${library_packages[@]}")
# shellcheck disable=SC2034  # used by the scripts that source this one
{
  demo_packages=("${build_packages[@]}" mesa-vulkan-drivers)
  server_packages=("${build_packages[@]}" ocl-icd-opencl-dev pocl-opencl-icd)
  bench_packages=("${build_packages[@]}" nlohmann-json3-dev liblttng-ust-dev lttng-tools iproute2
    python3 mesa-vulkan-drivers ocl-icd-opencl-dev pocl-opencl-icd heaptrack linux-perf libgl1-mesa-dri
    libopenmpi-dev openmpi-bin redis-server)
  # What the tests are built against, and then what they only run.
  test_build_packages=("${build_packages[@]}" libgtest-dev libgmock-dev nlohmann-json3-dev
    ocl-icd-opencl-dev)
  test_packages=("${test_build_packages[@]}" mesa-vulkan-drivers vulkan-tools
    vulkan-validationlayers ffmpeg xvfb xauth procps sqlite3 babeltrace2 libxml2-utils zstd
    pocl-opencl-icd clpeak clblast-tests mpv glmark2-x11 libgl1-mesa-dri iproute2 jq heaptrack
    libjemalloc2 apitrace mesa-utils make python3 git)
  if [[ -n ${CI:-} ]]; then
    test_build_packages+=(libopenmpi-dev openmpi-bin)
    test_packages+=(libopenmpi-dev openmpi-bin chromium fonts-dejavu-core bindfs clang man-db
      bash-completion zsh fish rustc libdebuginfod1 libc6-dbg redis-server mpich libmpich-dev
      python3-mpi4py firefox-esr)
  fi
  sanitizer_packages=(clang-19 libclang-rt-19-dev llvm-19 lld)
  cross_packages=(g++-aarch64-linux-gnu qemu-user)
  lint_packages=(clang-format shellcheck jq git liblttng-ust-dev)
  cache_dir=${SKEIN_CACHE_DIR:-${XDG_CACHE_HOME:-${HOME:-/var}/.cache}/skein}
}

say() { printf '==> %s\n' "$*" >&2; }

die() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

have() { command -v "$1" >/dev/null; }

# A path that the user typed, which counts from where the script was started.
from_caller() { (cd "$caller_dir" && realpath -- "$1"); }

# install_missing PACKAGE...
install_missing() {
  if ! have apt-get; then
    say "No apt-get here; assuming that the equivalents of these are installed: $*"
    return
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    have sudo || die "packages are missing; as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  "${as_root[@]}" apt-get -qq update || say "Some package lists are stale; trying them anyway"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq -y -o DPkg::Lock::Timeout=300 --no-install-recommends install "${missing[@]}" >&2
}

# from_conda FOLDER PACKAGE...: installs them in that folder of the cache, unless they are there.
from_conda() {
  local prefix=$cache_dir/$1
  ! grep -qsxF "${*:2}" "$prefix/.complete" || return 0
  have micromamba || return 1
  say "Installing from conda-forge into $prefix: ${*:2}"
  rm -rf "$prefix"
  micromamba create -y -q -p "$prefix" -c conda-forge "${@:2}" >&2 &&
    echo "${*:2}" >"$prefix/.complete"
}

# These tell CMake or the tests where they put what they install.
provide_tracy() {
  [[ -n ${TRACY_PREFIX:-} ]] || from_conda tracy tracy-profiler-client=0.13 || return 1
  export TRACY_PREFIX=${TRACY_PREFIX:-$cache_dir/tracy}
}

# Not 13.2, whose CUPTI crashes on a machine with no driver at all, where the tests call it.
provide_cuda_headers() {
  [[ -z ${CUDAToolkit_ROOT:-} && ! -e /usr/local/cuda/include/cupti.h ]] || return 0
  from_conda cuda-13.1 cuda-{cupti,cudart,nvtx}-dev=13.1 cuda-crt-dev_linux-64=13.1 || return 1
  export CUDAToolkit_ROOT=$cache_dir/cuda-13.1
}

# The oldest headers that the CUDA source must compile with. CMake looks for them.
provide_old_cuda_headers() {
  from_conda cuda-12.1 cuda-{cupti,cudart}-dev=12.1 cuda-nvcc-dev_linux-64=12.1 || return 1
  export SKEIN_OLD_CUDA=$cache_dir/cuda-12.1
}

# NVIDIA's driver, Khronos' registry and two releases of PyTorch, none of which needs a GPU.
provide_vendor_files() {
  from_conda vendors cuda-compat=13.2 libvulkan-headers=1.4.341 'pytorch=2.13=cpu_generic*' ||
    return 1
  export SKEIN_VENDOR_FILES=$cache_dir/vendors
  from_conda pytorch-2.5 'pytorch=2.5.1=cpu_generic_py312*' || return 1
  export SKEIN_OLD_PYTORCH=$cache_dir/pytorch-2.5
}

# A real language-model server.
provide_llama() {
  from_conda llama 'llama.cpp=9222=cpu*' || return 1
  export SKEIN_LLAMA=$cache_dir/llama
}

provide_arrow() {
  [[ -n ${ARROW_PREFIX:-} ]] || from_conda arrow libparquet=25 || return 1
  export ARROW_PREFIX=${ARROW_PREFIX:-$cache_dir/arrow}
}

# The readers of Parquet, and the checkers of the Spark example.
provide_data_tools() {
  from_conda data-tools pyspark=4 openjdk=17 duckdb-cli ruff mypy || return 1
  export SKEIN_DATA_TOOLS=$cache_dir/data-tools
}

# The compiler, the sysroot and the libraries of cmake/portable.cmake. Later builds of SQLite need
# ICU, and later ones of fmt a newer libstdc++ or other headers. Later ones of CLI11 refill the examples
# in the help.
provide_portable_toolchain() {
  from_conda portable gxx_impl_linux-64=12 sysroot_linux-64=2.28 fmt=9 cli11=2.3 zstd zlib \
    xxhash elfutils liblzma-devel simdjson=3 libsqlite=3.50 cpp-httplib=0.18 libnghttp2 libcurl || return 1
  export SKEIN_PORTABLE=$cache_dir/portable
}

# What builds the wheel.
provide_wheel_tools() {
  from_conda wheel-tools python=3.12 pip 'scikit-build-core>=1.1' || return 1
  export SKEIN_WHEEL_PYTHON=$cache_dir/wheel-tools/bin/python
}

# The libraries that read the Python package's tables.
provide_data_frames() {
  from_conda data-frames python=3.12 python-duckdb polars pandas pyarrow-core || return 1
  export SKEIN_DATA_FRAMES_PYTHON=$cache_dir/data-frames/bin/python
}

# OpenTelemetry's own exporters.
export SKEIN_OTEL_PYTHON=$cache_dir/otel/bin/python
provide_otel_sdk() {
  from_conda otel python=3.12 opentelemetry-{sdk,exporter-otlp-proto-{grpc,http}}
}

# The tests look for it there, and then on the PATH. Debian's has an older layout of its tables.
export SKEIN_GO=${SKEIN_GO:-$cache_dir/go/bin/go}
provide_go() {
  [[ -e $SKEIN_GO ]] || from_conda go go-nocgo=1.26 || return 1
  # Go compiles its pprof on first use, which is better done once than by tests side by side.
  GOTOOLCHAIN=local CGO_ENABLED=0 "$SKEIN_GO" tool -n pprof >/dev/null
}

# provide_pythons [VERSION...]: by default the oldest and the newest that Skein reads.
export SKEIN_PYTHONS=$cache_dir/python-
provide_pythons() {
  local version
  (($# > 0)) || set -- 3.10 3.14
  for version; do from_conda "python-$version" "python=$version" || return 1; done
}

provide_clang_tidy() {
  from_conda llvm-22 clang-tools=22 clang-22
}

# The tools that check and test the viewer's page. Building it needs none of them.
provide_node_modules() {
  [[ ! web/node_modules/.package-lock.json -nt web/package-lock.json ]] || return 0
  have npm || return 1
  say "Installing with npm into web/node_modules"
  npm ci --prefix web --loglevel error >&2
}

# Compilers and the linter are quicker by a tenth when malloc asks for huge pages and keeps them.
roomy_malloc=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=0x4000000:glibc.malloc.mmap_threshold=0x2000000

# configure PRESET: sets up build/PRESET. In CI, warnings are errors.
configure() {
  local options=(--log-level=WARNING "-DSKEIN_WERROR=$([[ -n ${CI:-} ]] && echo ON || echo OFF)")
  if have ccache; then
    # With paths made relative, clones in different folders share their results. In its "depend"
    # mode, a miss costs no extra run of the preprocessor.
    local launcher="env;CCACHE_BASEDIR=$PWD;CCACHE_NOHASHDIR=1;CCACHE_DEPEND=1;ccache"
    options+=("-DCMAKE_C_COMPILER_LAUNCHER=$launcher" "-DCMAKE_CXX_COMPILER_LAUNCHER=$launcher")
  fi
  cmake --preset "$1" "${options[@]}" >/dev/null
}

# build PRESET [TARGET...]
build() {
  say "Building in build/$1"
  configure "$1"
  GLIBC_TUNABLES=$roomy_malloc \
    cmake --build "build/$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" -- "${@:2}" >&2
}

# run_tests PRESET [CTEST_OPTION...]
run_tests() {
  ctest --test-dir "build/$1" --parallel "$(nproc)" --output-on-failure --no-tests=error "${@:2}"
}
