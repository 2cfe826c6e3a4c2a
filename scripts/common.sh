# shellcheck shell=bash
# What the scripts share. Debian 12 and 13 and Ubuntu 24.04 give these packages the same names, and
# Ubuntu 22.04 has those of the build.

build_packages=(g++ cmake ninja-build git libboost-dev libcli11-dev libeigen3-dev libfmt-dev
  libsqlite3-dev libutf8proc-dev libyaml-cpp-dev nlohmann-json3-dev rapidjson-dev zlib1g-dev)
test_packages=(bindfs catch2 dpkg-dev file libvalijson-dev libxml2-utils make sqlite3 systemd time
  zsh)
server_packages=(iproute2 munge openssh-client openssh-server procps slurm-client slurmctld slurmd)
lint_packages=(clang-format-19 jq shellcheck)
sanitizer_packages=(catch2 clang-19 libclang-rt-19-dev libvalijson-dev llvm-19)
cross_packages=(g++-aarch64-linux-gnu g++-arm-linux-gnueabihf make qemu-user)
release_packages=(file qemu-user)
root_packages=(debian-archive-keyring debootstrap qemu-user)

# What is worth keeping between checkouts. Everything in it is found by content, and may be deleted.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/gpusweep-development

# install_packages GROUP...: of build, test, lint, sanitizer, cross, release, roots, ccache and make
install_packages() {
  local wanted=() missing=() as_root=() group package
  for group in "$@"; do
    case $group in
      build)
        wanted+=("${build_packages[@]}")
        # Debian's conflicts with a Node.js from elsewhere.
        command -v npm >/dev/null || wanted+=(npm)
        ;;
      test)
        wanted+=("${test_packages[@]}" "${server_packages[@]}")
        # Ubuntu has it only as a snap. Without one, the report's test is skipped.
        if grep -qx ID=debian /etc/os-release; then wanted+=(chromium); fi
        ;;
      lint) wanted+=("${lint_packages[@]}") ;;
      sanitizer) wanted+=("${sanitizer_packages[@]}") ;;
      ccache | make) wanted+=("$group") ;;
      cross) wanted+=("${cross_packages[@]}") ;;
      release) wanted+=("${release_packages[@]}") ;;
      roots) wanted+=("${root_packages[@]}") ;;
    esac
  done
  if ! command -v apt-get >/dev/null; then
    echo "No apt-get here. If the build fails, install the equivalents of: ${wanted[*]}" >&2
    return
  fi
  for package in "${wanted[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Install these as root, then try again: apt-get install ${missing[*]}" >&2
      return 3
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null

  # The tests start servers of their own. Those that were installed for them mustn't keep listening.
  [[ -d /run/systemd/system ]] || return 0
  for package in "${missing[@]}"; do
    case $package in
      openssh-server) "${as_root[@]}" systemctl disable --now ssh.socket ssh.service || true ;;
      munge | slurmctld | slurmd) "${as_root[@]}" systemctl disable --now "$package" || true ;;
    esac
  done
}

# conda_environment PACKAGE...: prints a directory that holds these packages of conda-forge
conda_environment() {
  local prefix
  prefix=$cache/conda-$(cksum <<<"$*" | cut -d ' ' -f 1)
  if [[ ! -e $prefix/.complete ]]; then
    if ! command -v micromamba >/dev/null; then
      echo "Install micromamba, with which to get: $*" >&2
      return 3
    fi
    rm -rf "$prefix"
    if ! micromamba create -q -y -p "$prefix" -c conda-forge "$@" >&2; then
      echo "micromamba couldn't get these from conda-forge: $*" >&2
      return 3
    fi
    touch "$prefix/.complete"
  fi
  echo "$prefix"
}

# Sends every compiler through ccache, also those that the tests and `deploy` start. Paths within the
# checkout are made relative, so that another checkout finds the same objects.
use_ccache() {
  export PATH=/usr/lib/ccache:$PATH CMAKE_CUDA_COMPILER_LAUNCHER=ccache
  export CCACHE_DIR=$cache/ccache CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1 CCACHE_INODECACHE=1
  export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_ctime,include_file_mtime
}

# Stops with what to do on a system that is too old for the orchestrator, such as JetPack 5. It looks
# at the compiler, since that comes with the system, and the libraries are as old as it is.
require_recent_system() {
  local major
  major=$("${CXX:-g++}" -dumpversion 2>/dev/null) || return 0
  ((${major%%.*} < 11)) || return 0
  cat >&2 <<TEXT
gpusweep's own program needs g++ 11 and CMake 3.22, as in Ubuntu 22.04 or JetPack 6, and this system
has g++ $major. It can still be measured: build gpusweep on a newer machine, add this one to its
gpusweep.yaml as \`targets: {board: {ssh: $(id -un)@$(uname -n)}}\`, and run \`gpusweep deploy board\`.
The aarch64 package is built for JetPack 5 too. docs/jetson.md has more.
TEXT
  return 3
}

# configure [CMAKE OPTION...]: into build/, keeping the generator of a tree that is already there
configure() {
  local generator=()
  if [[ ! -e build/CMakeCache.txt ]] && command -v ninja >/dev/null; then generator=(-G Ninja); fi
  cmake -S . -B build "${generator[@]}" "$@"
}

# A compiler needs about 1 GiB, and a board has more cores than that allows.
jobs_count() {
  awk -v cores="$(nproc)" '/^MemTotal/ {
    fit = int($2 / 1048576); print (fit < 1 ? 1 : fit < cores ? fit : cores) }' /proc/meminfo
}
