-- Holds aoi.client to the pinned vectors. spec/vectors/README.md describes them.
local json = require "dkjson"
local lua = require "spec.support.lua"
local player = require "spec.vectors.player"

local function assert_like(expected, got, tolerance, path)
  if type(expected) == "table" and type(got) == "table" then
    for key, item in pairs(expected) do assert_like(item, got[key], tolerance, path .. "." .. key) end
    for key in pairs(got) do assert(expected[key] ~= nil, path .. " has " .. key) end
  elseif type(expected) == "number" and type(got) == "number" then
    assert.near(expected, got, tolerance * math.max(1, math.abs(expected)), path)
  else
    assert.equal(expected, got, path)
  end
end

describe("aoi.client passes the vector", function()
  for path in lua.shell("ls spec/vectors/*.json"):gmatch "%S+" do
    it(path, function()
      local vector, packets = assert(json.decode(lua.read(path))), {}
      if vector.drawn then return assert_like(vector.drawn, player.link(vector), 1e-9, "drawn") end
      for i, step in ipairs(vector.steps) do packets[i] = step.packet end
      assert_like(vector.steps, player.stream(packets), 1e-9, "steps")
    end)
  end
end)
