#!/bin/sh
# For the Makefile:
#   toolchain.sh nvcc                     prints nvcc's path, which a non-login PATH often lacks
#   toolchain.sh architectures NVCC CXX   prints the compute capabilities of this machine's GPUs
set -u

find_nvcc() {
  for path in "$(command -v nvcc)" "${CUDA_HOME:-}/bin/nvcc" "${CUDA_PATH:-}/bin/nvcc" \
    "$root/usr/local/cuda/bin/nvcc" "$root/opt/cuda/bin/nvcc" \
    "$(printf '%s\n' "$root"/usr/local/cuda-*/bin/nvcc | sort -V | tail -n 1)"; do
    if [ -x "$path" ]; then
      echo "$path"
      return
    fi
  done
}

ask_gpus() {
  scratch=$(mktemp -d) || return
  trap 'rm -rf "$scratch"' EXIT
  "$1" -ccbin "$2" architectures.cpp -o "$scratch/ask" >/dev/null 2>&1 && "$scratch/ask" | sort -u
}

# For a user who may build on the board but not open its GPU.
ask_device_tree() {
  for chip in 124:32 210:53 186:62 194:72 234:87; do
    if grep -qs "tegra${chip%:*}" "$root/proc/device-tree/compatible"; then echo "${chip#*:}"; fi
  done
}

root=${GPUSWEEP_SYSROOT:-}
case $1 in
  nvcc) find_nvcc ;;
  architectures)
    found=$(ask_gpus "$2" "$3")
    echo "${found:-$(ask_device_tree)}"
    ;;
esac
