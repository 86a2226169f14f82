-- The delivery loop for LuaJIT. Its native half, src/binding/delivery/luajit.rs, loads it.

---@type function, function, function, function
local next_call, recover_from, raise_unheard_error, count_waiting = ...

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

---@param world userdata
---@param deliverer (thread|false)[] holds the delivering coroutine weakly
---@param handle_error function
---@param refusal string?
local function deliver(world, deliverer, handle_error, refusal)
  while true do
    local ok, outcome = xpcall(drain, handle_error, world)
    if ok then
      if outcome then raise_unheard_error(world, refusal) end
      return
    end
    -- The handler frees the place, but it does not run when memory or stack has run out.
    deliverer[1] = false
    if not recover_from(world, outcome) then error(outcome, 0) end
  end
end

---@param change function a native method that leaves its events to be delivered
---@return function method
return function(change)
  return function(world, a, b, c, d, e, f)
    local reply, refusal, deliverer, handle_error, is_count = change(world, a, b, c, d, e, f)
    if deliverer then deliver(world, deliverer, handle_error, refusal) end
    if refusal then error(refusal, 0) end
    if is_count then reply = count_waiting(world) end
    if reply ~= nil then return reply end
  end
end
