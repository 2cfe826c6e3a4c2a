#!/bin/sh
# architectures.sh NVCC CXX prints the compute capabilities of this machine's GPUs.
set -u
scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT
"$1" -ccbin "$2" "$(dirname "$0")/architectures.cpp" -o "$scratch/ask" >/dev/null 2>&1 &&
  "$scratch/ask" | sort -u | grep . && exit

# A user may be allowed to build on a board, but not to open its GPU.
for chip in 124:32 210:53 186:62 194:72 234:87 264:110; do
  if grep -qs "tegra${chip%:*}" "${GPUSWEEP_SYSROOT:-}/proc/device-tree/compatible"; then
    echo "${chip#*:}"
  fi
done
