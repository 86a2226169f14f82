local lua = require "spec.support.lua"

describe("without the debug, os and io libraries", function()
  it("the adapters, pictures and regions work, and errors name the caller's line", function()
    local started = os.time()
    local output, status = lua.shell(lua.command() .. " spec/compat/sandbox.lua")
    assert.equal(0, status, output)
    assert.matches("a laoi callback failed: broken", output)
    assert.matches("region: boom", output)
    assert.is_true(tonumber(output:match "epoch (%d+)") >= started * 1000)
  end)
end)
