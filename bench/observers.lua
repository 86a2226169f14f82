-- The observers that every side calls. Timed rounds use `counting`. One untimed round uses
-- `checking`, which also sums a hash of each event, so that equal totals mean equal events.
local observers = {}

local PRIME = 2147483647
local entered, left, moved, digest = 0, 0, 0, 0

local function count_enter() entered = entered + 1 end
local function count_leave() left = left + 1 end

observers.counting = {
  enter = count_enter,
  leave = count_leave,
  enter_after_handle = count_enter,
  leave_after_handle = count_leave,
  batch = function(_, lost, gained, updated)
    left, entered, moved = left + #lost, entered + #gained, moved + #updated
  end,
}

-- A sum ignores the order of events. Every product stays exact in a double.
local function absorb(kind, watcher, target)
  digest = (digest + (watcher * 48271 + kind) % PRIME * (target + kind)) % PRIME
end

local function check_enter(watcher, target)
  entered = entered + 1
  absorb(1, watcher, target)
end

local function check_leave(watcher, target)
  left = left + 1
  absorb(2, watcher, target)
end

observers.checking = {
  checks = true,
  enter = check_enter,
  leave = check_leave,
  enter_after_handle = function(_, watcher, target) check_enter(watcher, target) end,
  leave_after_handle = function(_, watcher, target) check_leave(watcher, target) end,
  batch = function(watcher, lost, gained, updated)
    for i = 1, #lost do check_leave(watcher, lost[i]) end
    for i = 1, #gained do check_enter(watcher, gained[i]) end
    for i = 1, #updated do absorb(3, watcher, updated[i]) end
    moved = moved + #updated
  end,
}

-- Returns the number of events since the last call, and a text that identifies them.
function observers.take()
  local count = entered + left + moved
  local summary = ("%d enters, %d leaves, %d moves, digest %d"):format(entered, left, moved, digest)
  entered, left, moved, digest = 0, 0, 0, 0
  return count, summary
end

return observers
