-- This one needs no skynet, so it runs with the other specs.
local lua = require "spec.support.lua"

if _VERSION < "Lua 5.3" then return end -- no skynet has an older Lua

local stale_files = require "aoi.skynet.stale_files"

describe("the files that `make skynet` copies", function()
  it("are not stale while they are those of aoi.so, or absent", function()
    assert.same({}, stale_files "lua/?.lua;lua/?/init.lua")
    assert.same({}, stale_files "nowhere/?.lua")
  end)

  it("are each found if their code is another", function()
    local other, count = "spec/support/random.lua", 0
    local names, rest = lua.read "Makefile":match "HANDLE_FILES := %$%(addprefix skynet/,(.-)%)([^\n]*)"
    for _ in (names .. rest):gmatch "%S+" do count = count + 1 end
    local stale = stale_files(other) -- a path without "?" gives that file for every module
    assert.same({ count, other }, { #stale, stale[1] })
  end)
end)
