-- Holds aoi.proto to the names that clients have generated from it.
local lua = require "spec.support.lua"

--- The C# that protoc generates with the switch that the schema's own comment gives.
local function generate()
  local switch, folder = assert(lua.read("aoi.proto"):match("protoc (%-%-[%w_]+)")), os.tmpname()
  os.remove(folder)
  finally(function() lua.shell("rm -r " .. folder) end)
  local output, status = lua.shell(("mkdir %s && protoc %s --csharp_out=%s aoi.proto"):format(folder, switch, folder))
  assert.equal(0, status, output)
  return lua.read(folder .. "/Aoi.cs")
end

describe("aoi.proto", function()
  -- A oneof of one field has the same bytes and needs no switch, but it would generate ZCase and the like.
  it("loads with its switch, and generates a presence test and no oneof for each optional field", function()
    local source = generate()
    for _, field in ipairs { "Z", "Heading", "Speed" } do
      assert.is_truthy(source:find("public bool Has" .. field .. " ", 1, true), field)
      assert.is_nil(source:find(field .. "OneofCase", 1, true), field)
    end
  end)
end)
