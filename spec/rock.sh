#!/bin/sh
# Installs the committed state as a rock in each of the three ways, and uses it from outside the checkout.
set -eu

checkout=$(pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset LUA_PATH LUA_CPATH
# This is about packaging, so the three builds share their dependencies and are not optimised.
export CARGO_TARGET_DIR="$checkout/target/rock" CARGO_PROFILE_RELEASE_OPT_LEVEL=0 CARGO_PROFILE_RELEASE_LTO=off

rocks() {
  tree=$work/$1
  shift
  luarocks --lua-version=5.4 --tree="$tree" "$@"
}

try_out() (
  cargo clean --quiet --release --package aoi # or the next build could reuse this one's
  cd "$work"
  printf '1 1 0 0\n1 2 1 0\n2 1 0 0\n2 2 9 0\n' >trace.txt
  "$1/bin/aoi-replay" trace.txt --radius 3 >report.txt
  grep -q 'enter' report.txt
  eval "$(rocks "$1" path)"
  lua5.4 -e '
    local aoi = require "aoi"
    local space = aoi.new_grid { radius = 1, deferred = true, moves = true }
    local sync = aoi.sync.new(space, { encode = "protobuf" })
    space:add(1, 0, 0)
    space:add(2, 1, 0)
    sync:connect(1)
    local appear = aoi.sync.decode(sync:flush()[1])[2]
    assert(appear.type == "appear" and appear.id == 2)'
  find "$1" -name aoi.proto | grep -q .
  echo "The rock works when installed from the $1."
)

git clone --quiet "$checkout" "$work/project"
make -C "$work/project" rock

# CARGO stands in for a machine without Rust.
if (cd "$work/project" && export CARGO=no-such-cargo && rocks nowhere make rockspec/aoi-scm-1.rockspec) >"$work/log" 2>&1; then
  echo "The rock was built without cargo." >&2
  exit 1
fi
grep "needs Rust's cargo" "$work/log"

(cd "$work/project" && rocks checkout make rockspec/aoi-scm-1.rockspec)
try_out checkout

(cd "$work" && rocks repository install project/build/aoi-scm-1.rockspec)
try_out repository

mv "$work/project/build/aoi-scm-1.src.rock" "$work"
rm -rf "$work/project"
(cd "$work" && rocks archive install aoi-scm-1.src.rock)
try_out archive
