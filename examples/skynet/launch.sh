# Starts skynet processes. Source it with $example set to this directory and $1 to a built skynet tree.

[ -x "${1:-}/skynet" ] || { echo "usage: $0 SKYNET_DIR (a skynet tree that has been built)" >&2; exit 2; }
[ -f "$1/luaclib/aoi.so" ] || { echo "There is no aoi.so in $1/luaclib: run make skynet SKYNET_DIR=$1" >&2; exit 2; }
SKYNET_DIR=$(cd "$1" && pwd)
export SKYNET_DIR

logs=$(mktemp -d)
peer=
trap 'stop_peer; rm -rf "$logs"' EXIT
trap 'exit 130' INT TERM

# become_skynet DIRECTORY SERVICE NODE: replaces the shell, so call it in ( ) or with &.
become_skynet() {
  export EXAMPLE="$example" SCRIPTS="$1" START="$2" NODE="$3" LOG="$logs/$3.log"
  export EXTRA_PATH="${EXTRA_PATH:-}" EXTRA_CPATH="${EXTRA_CPATH:-}"
  exec "$SKYNET_DIR/skynet" "$example/config"
}

# start_peer DIRECTORY SERVICE: the node "beta", in the background.
start_peer() {
  become_skynet "$1" "$2" beta &
  peer=$!
}

stop_peer() {
  [ -n "$peer" ] || return 0
  kill -KILL "$peer" 2>/dev/null || true
  wait "$peer" 2>/dev/null || true
  peer=
}

fail() {
  tail -n 40 "$logs"/*.log >&2
  echo "$1" >&2
  exit 1
}

PORTS=$(become_skynet "$example" ports ports)
export PORTS
