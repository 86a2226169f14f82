#!/bin/sh
# Runs the example on two skynet processes: examples/skynet/run.sh SKYNET_DIR
set -eu
example=$(cd "$(dirname "$0")" && pwd)
. "$example/launch.sh"

start_peer "$example" main
(become_skynet "$example" main alpha) || fail "The example failed."
