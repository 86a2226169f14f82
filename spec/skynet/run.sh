#!/bin/sh
# The tests that need a real skynet: spec/skynet/run.sh SKYNET_DIR [SUITE...]
# Each suite is a skynet process that listens on 127.0.0.1 only and stops by itself.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
example=$root/examples/skynet
. "$example/launch.sh"
shift
cd "$root"

# AOI_LUA=1 tests the checkout's Lua files instead of those built into aoi.so.
[ -z "${AOI_LUA:-}" ] || EXTRA_PATH="$root/lua/?.lua;$root/lua/?/init.lua;"
EXTRA_PATH="${EXTRA_PATH:-}$logs/?.lua;" # for the modules that a suite writes

# A third process, for the suites that must outlive two.
gamma=
stop_gamma() {
  [ -z "$gamma" ] || { kill -KILL "$gamma" && wait "$gamma"; } 2>/dev/null || true
  gamma=
}
trap 'stop_gamma; stop_peer; rm -rf "$logs"' EXIT

# A suite asks for another process to be started or killed by printing so.
run_suite() {
  rm -f "$logs"/*
  mkfifo "$logs/output"
  become_skynet "$root/spec/skynet" "$1" alpha >"$logs/output" &
  suite=$!
  passed=
  while IFS= read -r line; do
    case $line in
      "START beta") start_peer "$root/spec/skynet" peer ;;
      "START beta as "*) start_peer "$root/spec/skynet" "${line#START beta as }" ;;
      "KILL beta") stop_peer ;;
      "START gamma as "*) become_skynet "$root/spec/skynet" "${line#START gamma as }" gamma & gamma=$! ;;
      "KILL gamma") stop_gamma ;;
      PASSED) passed=yes ;;
      *) printf '%s\n' "$line" ;;
    esac
  done <"$logs/output"
  wait "$suite" || fail "FAILED: skynet ended with status $? in suite $1"
  [ -n "$passed" ] || fail "FAILED: suite $1 did not finish"
  stop_gamma
  stop_peer
}

[ $# -gt 0 ] || set -- module scene world handles connections packets overload inspection sight manual reconfigure \
  snapshots operating two_nodes outages rolling chaos
for name; do run_suite "$name"; done
echo "The skynet tests passed on $("$SKYNET_DIR/3rd/lua/lua" -v)"
