# shellcheck shell=bash
# What the benchmarks share. Each prints its figures beside their targets, and exits 1 on a miss.
set -euo pipefail
export LC_ALL=C

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(cd "${GPUSWEEP_BUILD:-$root/build}" && pwd)
export PATH="$build:$build/bench:$PATH"
scratch=$(mktemp -d)
missed=0
finish() {
  local status=$?
  rm -rf "$scratch"
  exit $((status ? status : missed))
}
trap finish EXIT
cd "$scratch"
unset GPUSWEEP_DB

# report WHAT FIGURE UNIT OPERATOR TARGET
report() {
  local verdict=met
  awk "BEGIN { exit !($2 $4 $5) }" || { verdict=MISSED; missed=1; }
  printf '%-58s %10s %-6s (target %s %s: %s)\n' "$1" "$2" "$3" "$4" "$5" "$verdict"
}

# value QUERY: a query's one value
value() {
  gpusweep sql --format csv "$1" | tail -n 1
}

# seconds COMMAND...: the wall time of a command that may exit with a finding
seconds() {
  local start=$EPOCHREALTIME status=0
  "$@" >output.log 2>errors.log || status=$?
  if ((status > ${tolerated:-1})); then
    cat errors.log >&2
    return "$status"
  fi
  awk "BEGIN { printf \"%.3f\n\", $EPOCHREALTIME - $start }"
}

# median: of the numbers on stdin
median() {
  sort -g | awk '{ v[NR] = $1 } END { print (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2 }'
}

# median_seconds COMMAND...: of five runs
median_seconds() {
  for _ in 1 2 3 4 5; do seconds "$@"; done | median
}

# megabytes COMMAND...: its peak resident memory
megabytes() {
  /usr/bin/time -o memory.log -f %M "$@" >/dev/null 2>&1 || true
  tail -n 1 memory.log | awk '{ printf "%.0f\n", $1 * 1024 / 1e6 }'
}

# percent_off A B: how far A is from B
percent_off() {
  awk "BEGIN { d = 100 * ($1 / $2 - 1); printf \"%.2f\", d < 0 ? -d : d }"
}

# by_ncu METRICS ARGUMENT...: lines of "metric value" for the cell that `gpusweep launch` is given.
# With from_start=on, ncu has counted the launches before that one too, as in a loop.
by_ncu() {
  ncu --target-processes all --profile-from-start "${from_start:-off}" --cache-control none \
    --clock-control none --csv --print-units base --metrics "$1" gpusweep launch "${@:2}" >ncu.log 2>&1 ||
    { cat ncu.log >&2; return 2; }
  awk -F '","' '/^"[0-9]/ { gsub(/[",]/, "", $NF); last[$(NF - 2)] = $NF }
                END { for (name in last) print name, last[name] }' ncu.log
}
