# shellcheck shell=bash
# What the scripts share. Debian 12 and Ubuntu 24.04 give these packages the same names.

build_packages=(g++ cmake ninja-build git libboost-dev libcli11-dev libfmt-dev libsqlite3-dev
  libsqlitecpp-dev libyaml-cpp-dev nlohmann-json3-dev)
test_packages=(catch2 libvalijson-dev sqlite3 time)
lint_packages=(clang-format-19 clang-tidy-19 shellcheck)
cross_packages=(g++-arm-linux-gnueabihf qemu-user)

# install_packages GROUP...: of build, test, lint and cross
install_packages() {
  local wanted=() missing=() as_root=() group package
  for group in "$@"; do
    case $group in
      build) wanted+=("${build_packages[@]}") ;;
      test) wanted+=("${test_packages[@]}") ;;
      lint) wanted+=("${lint_packages[@]}") ;;
      cross) wanted+=("${cross_packages[@]}") ;;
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
