#!/bin/sh
# Starts the game: run.sh SKYNET_DIR. PORT is the port, LOG is skynet's log, and CLIENT_DIR has the built client.
set -eu
HERE=$(cd "$(dirname "$0")" && pwd)
SKYNET_DIR=${1:?give a built skynet tree that has aoi.so}
export HERE SKYNET_DIR PORT="${PORT:-0}" LOG="${LOG:-$HERE/play.log}"
export CLIENT_DIR="${CLIENT_DIR:-$HERE/../../clients/typescript/dist}"
[ -f "$CLIENT_DIR/index.js" ] || { echo "$CLIENT_DIR has no index.js: build the TypeScript client." >&2; exit 1; }
exec "$SKYNET_DIR/skynet" "$HERE/config"
