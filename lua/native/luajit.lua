-- The delivery loop for LuaJIT. Its native half, src/binding/delivery/luajit.rs, loads it for each table of methods.

---@type table<string, function>, string[], function, (fun(): string), function, function, function
local methods, delivering, next_call, traceback, recover, raise_unheard_error, count_waiting = ...

local error, xpcall = error, xpcall

-- The keys of a lease: the last key that may be read, and the last that was.
local LAST, TAKEN = 1, 2

--- Delivers lent pairs of ids. Attaching or detaching an observer lowers `lease[LAST]`, which ends the loop.
---@param lease integer[]
---@param first function hears the pairs up to the key `split`
---@param split integer
---@param second function hears the rest
local function play(lease, first, split, second)
  local at = TAKEN
  while at < split and at < lease[LAST] do
    at = at + 2
    lease[TAKEN] = at
    first(lease[at - 1], lease[at])
  end
  while at < lease[LAST] do
    at = at + 2
    lease[TAKEN] = at
    second(lease[at - 1], lease[at])
  end
end

---@param observer function|false
---@return boolean? has_unheard_error nil until the queue is empty
local function call(observer, ...)
  if not observer then return (...) end
  observer(...)
  return nil
end

---@param world userdata
---@return boolean has_unheard_error
local function drain(world)
  while true do
    local has_unheard_error = call(next_call(world, play))
    if has_unheard_error ~= nil then return has_unheard_error end
  end
end

---@type string?
local last_traceback

---@param err any
---@return any
local function keep_traceback(err)
  last_traceback = traceback()
  return err
end

---@param world userdata
---@param deliverer thread[] holds the delivering coroutine weakly
---@param refusal string?
local function deliver(world, deliverer, refusal)
  while true do
    last_traceback = nil
    local ok, outcome = xpcall(drain, keep_traceback, world)
    -- No call comes between, so no error can leave the place taken.
    deliverer[1] = nil
    if ok then
      if outcome then raise_unheard_error(world, refusal) end
      return
    end
    if not recover(world, outcome, last_traceback or outcome) then error(outcome, 0) end
  end
end

for _, name in ipairs(delivering) do
  local change = methods[name]
  methods[name] = change and function(world, a, b, c, d, e, f)
    local reply, refusal, deliverer = change(world, a, b, c, d, e, f)
    if deliverer then deliver(world, deliverer, refusal) end
    if refusal then error(refusal, 0) end
    if deliverer and name == "flush" then reply = count_waiting(world) end
    if reply ~= nil then return reply end
  end
end
