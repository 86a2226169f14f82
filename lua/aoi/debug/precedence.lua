-- Puts an observer ahead of the game's, which may move or remove an entity before a later observer can ask about it.
-- `on` only appends, so the others are detached and attached again, in their order.

---@type (fun(subject: userdata): table)?
local get_user_value = debug and (rawget(debug, "getuservalue") or rawget(debug, "getfenv"))

---A space or a collider keeps its observers in its user value, among other things, under keys that rise with each `on`.
---@param subject any
---@param event string
---@return function[] detached those of this event, oldest first
local function detach_all(subject, event)
  local held, before, keys, detached = assert(get_user_value)(subject), {}, {}, {}
  for key, value in pairs(held) do
    before[key], keys[#keys + 1] = value, key
  end
  table.sort(keys)
  for _, value in pairs(before) do
    -- `off` refuses what cannot be called, and ignores what does not observe this event.
    pcall(subject.off, subject, event, value)
  end
  for _, key in ipairs(keys) do
    detached[#detached + 1] = held[key] == nil and before[key] or nil
  end
  return detached
end

---The observer goes last in a region, whose space is private, and while an event is on its way, since observers that
---are attached then would miss it.
---@param subject any a space, a region or a collider
---@param event string
---@param observer function
return function(subject, event, observer)
  local may_reorder = get_user_value and type(subject) == "userdata" and subject:stats().pending == 0
  local others = may_reorder and detach_all(subject, event) or {}
  subject:on(event, observer)
  for _, other in ipairs(others) do
    subject:on(event, other)
  end
end
