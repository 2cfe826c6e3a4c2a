#!/bin/sh
# The one search for CUDA toolkits. CMake, the Makefile and CI run this file, and toolkit.cpp runs a
# copy that is compiled in.
#
#   find_toolkit.sh             prints each toolkit's directory: CUDA_HOME first, then the newest
#   find_toolkit.sh nvcc        prints CUDACXX if it is set, else the first toolkit's nvcc
#   find_toolkit.sh cupti NVCC  prints the directories that cupti.h needs, if that toolkit has it

# A non-login PATH often lacks nvcc, so the usual places count too.
installed() {
  root=${GPUSWEEP_SYSROOT:-}
  [ -z "$root" ] && nvcc=$(command -v nvcc) && nvcc=$(readlink -f "$nvcc") && echo "${nvcc%/bin/*}"
  readlink -e "$root/usr/local/cuda" "$root/opt/cuda" "$root"/usr/local/cuda-*
}

release_of() {
  case ${1##*/} in
    cuda-[0-9]*) echo "${1##*/cuda-}" ;;
    *) "$1/bin/nvcc" --version 2>/dev/null | sed -n 's/.*release \([0-9.]*\).*/\1/p' ;;
  esac
}

toolkits() {
  for chosen in "${CUDA_HOME:-}" "${CUDA_PATH:-}"; do [ -z "$chosen" ] || echo "$chosen"; done
  installed | while read -r toolkit; do echo "0$(release_of "$toolkit") $toolkit"; done |
    sort -s -k 1,1rV | cut -d ' ' -f 2-
}

case ${1:-} in
  '') toolkits ;;
  nvcc)
    [ -z "${CUDACXX:-}" ] || { command -v "$CUDACXX" || echo "$CUDACXX"; exit; }
    toolkits | while read -r toolkit; do
      if [ -x "$toolkit/bin/nvcc" ]; then echo "$toolkit/bin/nvcc" && break; fi
    done
    ;;
  cupti)
    # nvcc is asked where it lives, since the given one may be a wrapper far from its toolkit.
    top=$("$2" --dryrun -E any.cu 2>&1 | sed -n 's/^#\$ TOP=//p' | tail -n 1)
    top=${top:-${2%/bin/*}}
    for headers in "$top/include" "$top/extras/CUPTI/include"; do
      if [ -e "$headers/cupti.h" ]; then readlink -e "$headers" "$top/include" && break; fi
    done
    ;;
esac
