-- How scenes, regions and relays answer a handle. line.lua has the protocol.

local skynet = require "skynet"
local checks = require "aoi.internal.checks"

local answers = {}

---Turns the results of a `pcall` into an answer.
---@param call string
---@param ok boolean
---@param ... any
---@return "ok"|"error" status
---@return any ...
function answers.of(call, ok, ...)
  if ok then
    return "ok", ...
  end
  return "error", checks.explain(call, (...)) or tostring((...))
end

---Fires an event of a handle.
---@param agent integer
---@param token string
---@param ... any the event's name and arguments
function answers.notify(agent, token, ...)
  skynet.send(agent, "lua", "aoi", token, { seq = 0, event = { ... } })
end

---Reports a refused post to the handle's observers, or else to the log.
---@param agent integer
---@param listener? string
---@param err string
---@param method string
---@param id any its first argument
function answers.refuse_post(agent, listener, err, method, id)
  if not (listener and skynet.send(agent, "lua", "aoi", listener, { seq = 0, event = { "refused", err, method, id } }))
  then
    skynet.error(err)
  end
end

---Becomes the service's dispatcher. A request that was sent and not called has its errors logged.
---@param requests table<string, function> each is given the sender's address, and returns an answer unless it takes
---a `skynet.response`
function answers.dispatch(requests)
  local function answer(session, status, ...)
    if session ~= 0 and status then
      skynet.retpack(status, ...)
    elseif status == "error" then
      skynet.error(...)
    end
  end
  skynet.dispatch("lua", function(session, source, kind, ...)
    answer(session, assert(requests[kind], "aoi: talk to this service through a handle")(source, ...))
  end)
end

return answers
