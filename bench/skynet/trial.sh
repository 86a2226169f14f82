#!/bin/sh
# One trial: bench/skynet/trial.sh SKYNET_DIR LAYOUT CLIENTS [BASELINE]. server.lua prints the figures.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
example=$root/examples/skynet
. "$example/launch.sh"
export LAYOUT="$2" CLIENTS="$3" BASELINE="${4:-}"
[ -z "$BASELINE" ] || EXTRA_CPATH="$(cd "$(dirname "$BASELINE")" && pwd)/?.so;"
ulimit -n "$(ulimit -Hn)" 2>/dev/null || true
cd "$root"

start_peer "$root/bench/skynet" clients
(become_skynet "$root/bench/skynet" server alpha) || fail "The trial failed."
