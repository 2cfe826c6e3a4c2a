#!/bin/sh
# install.sh HOME builds the sources that it came with into HOME/lib, which only a whole build
# replaces. Lines that start with "gpusweep: " are for the user, and the others explain a failure.
set -eu
sources=$(cd "$(dirname "$0")/../.." && pwd)

fail() {
  echo "$1"
  exit 1
}

# wait_for DESCRIPTOR WHAT
wait_for() {
  command -v flock >/dev/null || return 0
  flock -n "$1" && return
  echo "gpusweep: waiting for $2"
  flock "$1"
}

# A compiler would disturb any measurement. The agent's device_lock.cpp chooses the same file.
lock_machine() {
  if [ -k /run/lock ]; then locks=/run/lock; else locks=/tmp; fi
  lock=${GPUSWEEP_LOCK_DIR:-$locks}/gpusweep-machine.lock
  [ -e "$lock" ] || (umask 333 && set -C && : >"$lock") || [ -e "$lock" ]
  exec 8<"$lock"
  wait_for 8 "a measurement on that machine to end"
}

# A compiler needs about 1 GiB, and a board has more cores than that allows.
jobs_count() {
  awk -v cores="$(nproc)" '/^MemTotal/ {
    fit = int($2 / 1048576); print (fit < 1 ? 1 : fit < cores ? fit : cores) }' /proc/meminfo
}

for tool in make "${CXX:-g++}"; do
  command -v "$tool" >/dev/null || fail "$tool is not installed there"
done
mkdir -p "$1"
cd "$1"
marker=.gpusweep-deployment
# It is looked for twice, since another deployment may make it while the directory is listed.
if [ ! -e $marker ] && [ -n "$(ls -A)" ] && [ ! -e $marker ]; then
  fail "$PWD holds files that aren't gpusweep's, and was left untouched; choose another \`directory\`"
fi
exec 9>>$marker
wait_for 9 "another deployment to end"
lock_machine

rm -rf src lib.new lib.old
cp -R "$sources" src
set -- make -s -C src OBJ=../obj OUT=../lib.new
toolchain=$("$@" describe)
echo "gpusweep: building with $toolchain"
if ! "$@" -j "$(jobs_count)" >build.log 2>&1 8<&- 9>&-; then
  grep -E -m 20 'error|fatal|undefined|cannot|\*\*\*' build.log || tail -n 20 build.log
  fail "the whole log is in $PWD/build.log"
fi
"$@" prune
[ ! -e lib ] || mv lib lib.old
mv lib.new lib
rm -rf lib.old
