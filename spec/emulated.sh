#!/bin/sh
# emulated.sh ARCHITECTURE MODULE...
#   Tests each <feature>/aoi.so in Debian's Lua for that architecture, under qemu. The specs include the pinned digest.
set -eu

architecture=$1
shift
scripts/foreign-lua "$architecture"

export QUICK=1 LUA_PATH="./?.lua;;"
for module; do
  folder=$(dirname "$module")
  lua=.tools/$architecture/bin/$(basename "$folder" | sed 's/lua5/lua5./')
  export LUA_CPATH="$folder/?.so;;"
  echo "Testing $module"
  "$lua" spec/run.lua --exclude-tags=large spec/core spec/sync
  for check in model collider_model misuse; do "$lua" "spec/checks/$check.lua"; done
done
