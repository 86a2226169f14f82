#!/bin/sh
# emulated.sh ARCHITECTURE MODULE...
#   Tests each <feature>/aoi.so in Debian's Lua for that architecture, under qemu.
#   An emulator is slow, so the checks take their short forms. With QUICK set, they and the specs are shorter still.
set -eu

architecture=$1
shift
scripts/foreign-lua "$architecture"

specs="spec/core spec/sync" rounds=4
if [ -n "${QUICK:-}" ]; then
  specs="--filter=%(grid --filter=collider --filter=pinned%sscene spec/core"
  rounds=1
fi

export QUICK=1 ROUNDS="${ROUNDS:-$rounds}" LUA_PATH="./?.lua;;"
for module; do
  folder=$(dirname "$module")
  lua=.tools/$architecture/bin/$(basename "$folder" | sed 's/lua5/lua5./')
  export LUA_CPATH="$folder/?.so;;"
  echo "Testing $module"
  # shellcheck disable=SC2086 # a list of words
  "$lua" spec/run.lua --exclude-tags=large $specs
  for check in model collider_model misuse; do "$lua" "spec/checks/$check.lua"; done
done
