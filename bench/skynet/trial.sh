#!/bin/sh
# One trial: bench/skynet/trial.sh SKYNET_DIR GAME LAYOUT CLIENTS [BASELINE]. server.lua prints the figures.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
example=$root/examples/skynet
. "$example/launch.sh"
export GAME="$2" LAYOUT="$3" CLIENTS="$4"
if [ -n "${5:-}" ]; then
  EXTRA_CPATH="$(cd "$(dirname "$5")" && pwd)/?.so;"
  # The files that `make skynet` has put in lualib/aoi are of this version, so the baseline gets a tree without them.
  mkdir -p "$logs/skynet/lualib"
  for part in "$SKYNET_DIR"/* "$SKYNET_DIR"/lualib/*; do
    case ${part#"$SKYNET_DIR"/} in
      lualib | lualib/aoi) ;;
      *) ln -s "$part" "$logs/skynet/${part#"$SKYNET_DIR"/}" ;;
    esac
  done
  SKYNET_DIR=$logs/skynet
fi
ulimit -n "$(ulimit -Hn)" 2>/dev/null || true
cd "$root"

start_peer "$root/bench/skynet" clients
(become_skynet "$root/bench/skynet" server alpha) || fail "The trial failed."
