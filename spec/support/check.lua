-- What the scripts in spec/checks share. They need no library, so they run on any Lua and under any tool.
local lua = require "spec.support.lua"
local Random = require "spec.support.random"

local check = {}

--- One of two sizes: the first where QUICK is set, as it is by `make test`.
function check.size(quick, full)
  return os.getenv("QUICK") and quick or full
end

--- A number from the environment.
function check.setting(name, default)
  local text = os.getenv(name)
  return text and assert(tonumber(text), name .. " must be a number") or default
end

local seed = check.setting("SEED", 1)
local only = os.getenv("ONLY") or ""
local number, count, failures = 0, 0, 0

--- Runs one case with a generator of its own, and reports its failure. With ONLY set, its name must contain that.
function check.case(name, body)
  number = number + 1
  if not name:find(only, 1, true) then return end
  count = count + 1
  local random = Random.new(seed * 100003 + number)
  local ok, err = xpcall(function() body(random) end, debug.traceback)
  if not ok then
    failures = failures + 1
    print(("FAILED %s (case %d, SEED=%d)\n%s\n"):format(name, number, seed, tostring(err)))
  end
end

function check.equal(expected, actual, what)
  if expected ~= actual then
    error(("%s\n  expected: %s\n       got: %s"):format(what, tostring(expected), tostring(actual)), 2)
  end
end

function check.at_most(limit, actual, what)
  if actual > limit then error(("%s is %.6g, above %.6g"):format(what, actual, limit), 2) end
end

--- Whether an error tells of a panic in the native module.
function check.is_panic(err)
  return tostring(err):find("internal error", 1, true) ~= nil
end

--- How much memory the process holds. Linux only.
function check.resident_bytes()
  return tonumber(lua.read("/proc/self/status"):match("VmRSS:%s*(%d+) kB")) * 1024
end

--- Prints the outcome, and fails the process if a case failed.
function check.finish(name)
  print(("%s on %s: %d cases, %d failed"):format(name, lua.name, count, failures))
  if failures > 0 or count == 0 then os.exit(1) end
end

return check
