-- What the debug library can do to a space: replace the values that it keeps, and raise errors from a hook.
local aoi = require "aoi"
local calls = require "spec.support.calls"
local lua = require "spec.support.lua"
local scene = require "spec.support.scene"

local get_user_value, set_user_value = debug.getfenv or debug.getuservalue, debug.setfenv or debug.setuservalue

local KINDS = {}
for _, kind in ipairs(calls.KINDS) do
  if kind.name:find("^layered") or kind.name == "collider on quadtree" then KINDS[#KINDS + 1] = kind end
end

--- Makes each call on an object of its own that `damage` has been at. Returns the errors by the method's name.
local function errors_after(kind, damage)
  local errors = {}
  for _, name in ipairs(calls.methods(kind)) do
    local object = calls.audited(kind)
    object:on(kind.begins, function() error("an observer failed") end)
    if object.flush then object:on("batch", function() end) end
    damage(object)
    local ok, err = pcall(object[name], object, lua.unpack(kind.arguments()[name]))
    errors[name] = not ok and tostring(err) or nil
    assert.is_nil(tostring(err):find("internal error"), err)
    object:close()
  end
  return errors
end

for _, kind in ipairs(KINDS) do
  describe("the user value (" .. kind.name .. ")", function()
    it("gives an error when it has been replaced", function()
      local replacements = { {}, get_user_value((calls.audited(kind))) }
      if not debug.setfenv then replacements = { 1, "text", print, false, scene.spread(replacements) } end
      for _, replacement in ipairs(replacements) do
        local errors = errors_after(kind, function(object) set_user_value(object, replacement) end)
        assert.matches("aoi: on: self is damaged: its user value has been replaced", errors.on)
        assert.matches("self is damaged", kind.name == "layered" and errors.remove or errors[kind.settle])
        assert.is_nil(errors.close)
      end
    end)

    it("may have anything in each of its fields #large", function()
      local refusals = 0
      for key in pairs(get_user_value((calls.audited(kind)))) do
        for _, value in ipairs { 1, false, {}, function() end } do
          local errors = errors_after(kind, function(object) get_user_value(object)[key] = value end)
          for _, err in pairs(errors) do refusals = refusals + (err:find("has been replaced") and 1 or 0) end
        end
      end
      assert.is_true(refusals > 0)
    end)

    it("works again once it is put back", function()
      local object, audit = calls.audited(kind)
      local own = get_user_value(object)
      set_user_value(object, {})
      pcall(object.move, object, 1, 500, 500)
      pcall(object[kind.settle], object)
      set_user_value(object, own)
      audit()
    end)
  end)
end

describe("a hook that raises an error", function()
  --- Adds an entity, with an error at the instruction `first`, and if `is_lasting` at each one after it.
  local function add_until(first, is_lasting, space)
    -- Under busted, reading a global runs Lua.
    local count, pcall, sethook = 0, pcall, debug.sethook
    sethook(function()
      count = count + 1
      local is_inside = debug.getinfo(2, "f").func ~= add_until
      if is_inside and (count == first or is_lasting and count > first) then error("interrupted") end
    end, "", 1)
    pcall(space.add, space, 2, 0, 0)
    sethook()
    return count >= first
  end

  for title, options in pairs {
    ["once"] = {},
    ["from then on"] = { is_lasting = true },
    ["while an observer fails"] = { does_fail = true },
  } do
    it("at any instruction of a change, " .. title .. ", leaves the next change to deliver", function()
      local is_compiling = jit and jit.status()
      if is_compiling then -- compiled code calls no hook
        jit.off()
        jit.flush()
      end
      local first, stuck = 0, {}
      repeat
        first = first + 1
        local heard = {}
        local space = aoi.new_grid { radius = 30, on_enter = function(watcher, target)
          heard[watcher * 10 + target] = true
          if options.does_fail and target == 2 then error("failed") end
        end }
        space:add(1, 0, 0)
        local was_interrupted = add_until(first, options.is_lasting, space)
        pcall(space.add, space, 3, 0, 0)
        if not (heard[13] and heard[31] and space:stats().pending == 0) then stuck[#stuck + 1] = first end
      until not was_interrupted
      if is_compiling then jit.on() end
      assert.same({}, stuck)
      assert.is_true(first > 10)
    end)
  end
end)
