-- Holds the public functions to spec/public_api.txt. Released lines of that file may gain optional arguments, no more.
local aoi = require "aoi"
local lua = require "spec.support.lua"
local scene = require "spec.support.scene"

local SPACE_READS = [[
  has position get count ids visible watchers sees nearest query_circle query_box query_sector query_segment]]
local REGION_CALLS = [[
  add move move_many set override remove update steer tell connect disconnect pause resume
  state motion owner owned status stats declare_dead]]

--- { ["path owner"] = sorted signatures }
local function read_pins()
  local pins, signatures = {}, nil
  for line in io.lines("spec/public_api.txt") do
    if line:find("^lua/") then
      signatures = {}
      pins[line] = signatures
    elseif line:find("^  ") then
      signatures[#signatures + 1] = line:sub(3)
    end
  end
  return pins
end

--- The functions that a file defines on `owner`, but for those annotated as private.
local function declared(path, owner)
  local signatures, is_private = {}, false
  for line in io.lines(path) do
    local signature = line:match("^function " .. owner .. "([.:][%w_]+%b())")
    if signature and not is_private then signatures[#signatures + 1] = signature end
    is_private = line:find("^%-%-%-") and (is_private or line:find("@private") or line:find("@package"))
  end
  return scene.sorted(signatures)
end

local function names_in(signatures)
  local names = {}
  for i, signature in ipairs(signatures) do names[i] = signature:match("[%w_]+") end
  return scene.sorted(names)
end

describe("the public API", function()
  local pins = read_pins()

  for _, heading in ipairs(scene.sorted_keys(pins)) do
    it("of " .. heading .. " is as pinned", function()
      assert.same(scene.sorted(pins[heading]), declared(heading:match("(%S+) (%S+)")))
    end)
  end

  it("of the native module is what its annotations declare", function()
    local functions = {}
    for name, value in pairs(aoi) do
      if type(value) == "function" then functions[#functions + 1] = name end
    end
    assert.same(names_in(pins["lua/meta/aoi.lua aoi"]), scene.sorted(functions))
    assert.same(names_in(pins["lua/meta/collider.lua Collider"]), lua.methods_of(aoi.new_collider {}))
    local sync = aoi.sync.new(aoi.new_grid { radius = 1, moves = true })
    assert.same(names_in(pins["lua/meta/sync.lua sync"]), scene.sorted_keys(aoi.sync))
    assert.same(names_in(pins["lua/meta/sync.lua Sync"]), lua.methods_of(sync))
    for _, index in ipairs(scene.INDEXES) do
      assert.same(names_in(pins["lua/meta/space.lua Space"]), lua.methods_of(aoi["new_" .. index] { radius = 1 }))
    end
  end)

  it("has the methods that a region and a skynet handle pass on", function()
    local Region, forwarded = require "aoi.shard.region", {}
    for _, names in pairs(require "aoi.skynet.methods") do forwarded = scene.copy(forwarded, names) end
    for name in (SPACE_READS .. " " .. REGION_CALLS):gmatch("%S+") do
      assert.is_function(Region[name], name)
      assert.is_true(forwarded[name], name)
    end
  end)

  it("has the Lua modules as fields", function()
    for _, name in ipairs { "sync", "client", "shard", "debug" } do assert.equal(require("aoi." .. name), aoi[name]) end
  end)

  it("has the crate's version", function()
    assert.equal(lua.read("Cargo.toml"):match('\nversion = "(.-)"'), aoi.version)
  end)
end)
