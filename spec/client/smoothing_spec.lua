-- What aoi.client draws between packets, at 60 frames a second.
local Random = require "spec.support.random"
local Writer = require "spec.client.writer"
local new_client = require("aoi.client").new

local appear, move = Writer.appear, Writer.move

--- Plays `ticks` ticks, and returns each frame's { now, time, x } of entity 2.
--- `script(tick)` gives the messages, or nil for no packet, and whether it is partial.
--- The option `arrival(tick)` says when it is sent.
local function play(ticks, script, options)
  options = options or {}
  local client, writer = options.client or new_client(), Writer.new(options)
  local random, frames, frame, at = Random.new(3), {}, 0, 0
  local function draw_until(moment)
    while frame / 60 < moment do
      client:advance(frame / 60)
      local x = client:position(2)
      frames[#frames + 1] = x and { now = frame / 60, time = client:time(), x = x } or nil
      if x and options.each_frame then options.each_frame() end
      frame = frame + 1
    end
  end
  for tick = 1, ticks do
    local messages, is_partial = script(tick)
    at = math.max(at, (options.arrival and options.arrival(tick) or tick / 10) + random:real(0.04, 0.12))
    draw_until(at)
    if messages then client:receive(writer:packet(tick, messages, is_partial), at) end
  end
  draw_until(at + (options.linger or 0))
  return frames
end

local function walk(tick)
  return tick == 1 and appear(2, 0.5, 0) or move(2, tick / 2, 0)
end

--- The least and the greatest speed along x, from a time on.
local function paces(frames, from)
  local least, most = math.huge, -math.huge
  for i = 2, #frames do
    local pace = (frames[i].x - frames[i - 1].x) * 60
    assert(frames[i].time >= frames[i - 1].time, "the drawn moment went back")
    if frames[i].now > from then least, most = math.min(least, pace), math.max(most, pace) end
  end
  return least, most
end

local function assert_steady(frames, from)
  local least, most = paces(frames, from)
  assert(least > 4 and most < 6, ("the pace was from %.2f to %.2f"):format(least, most))
  assert.near(frames[#frames].time / 2, frames[#frames].x, 0.01)
end

describe("the drawn world", function()
  it("moves steadily over a link with jitter, a quarter of a second behind", function()
    local frames = play(100, walk)
    assert_steady(frames, 2)
    assert.near(0.24, frames[#frames].now - frames[#frames].time / 10, 0.04)
  end)

  it("keeps a delay that it is given", function()
    local frames = play(100, walk, { client = new_client { delay = 0.5 } })
    assert.near(0.58, frames[#frames].now - frames[#frames].time / 10, 0.02)
  end)

  it("moves steadily when only one move in five is sent, and comes to rest where the entity does", function()
    local frames = play(100, function(tick)
      return tick % 5 == 1 and tick <= 81 and walk(tick) or tick == 82 and { 118, 2 } or {}, true
    end)
    local before_the_stop = {}
    for i = 1, 450 do before_the_stop[i] = frames[i] end
    assert_steady(before_the_stop, 2)
    for _, frame in ipairs(frames) do assert.is_true(frame.x <= 40.5) end
    assert.equal(40.5, frames[#frames].x)
  end)

  it("stands until the tick before a move, and does not pass the last one", function()
    for _, frame in ipairs(play(60, function(tick)
      return ({ appear(2, 0, 0), [35] = move(2, 1, 0), [36] = {} })[tick] or tick % 10 == 0 and {} or nil
    end)) do
      assert.near(math.max(0, math.min(frame.time - 34, 1)), frame.x, 1e-9)
    end
  end)

  it("follows a prediction between heartbeats, and eases into a correction", function()
    local frames = play(100, function(tick)
      return tick == 1 and appear(2, 0, 0, 0, 5) or tick == 50 and move(2, 25, 0) or tick % 10 == 1 and {} or nil
    end, { predicts = true })
    local least, most = paces(frames, 2)
    assert.is_true(least > 4 and most < 7.5)
    assert.near(frames[#frames].time / 2, frames[#frames].x, 0.01)
  end)

  it("jumps at a teleport", function()
    for _, frame in ipairs(play(40, function(tick)
      return tick == 1 and appear(2, 0, 0) or tick == 30 and Writer.teleport(2, 9, 0) or {}
    end)) do
      assert.equal(frame.time < 30 and 0 or 9, frame.x)
    end
  end)

  it("has a rider on its parent in every frame, from its appearance on", function()
    local client, parent = new_client(), nil
    client:on("appear", function(id) parent = client:parent(id) end)
    local function each_frame() assert.near(client:position(2) + 2, client:position(3), 1e-9) end
    play(40, function(tick)
      local rider = tick == 1 and { appear(3, 0, 0), Writer.ride(3, 2, 2, 0) } or ""
      return { tick % 3 == 1 and walk(tick) or "", rider }, true
    end, { client = client, each_frame = each_frame })
    assert.equal(2, parent)
  end)

  it("fires an event when its tick is drawn, and all that is left before a reset", function()
    local client, log = new_client(), {}
    client:on("event", function(_, tick) log[#log + 1] = client:time() - tick end)
    client:on("reset", function() log[#log + 1] = "reset" end)
    play(30, function(tick) return { walk(tick), tick > 25 and { 119, 2, tick } or "" } end, { client = client })
    assert.is_true(#log < 6 and log[2] >= 0 and log[2] < 0.25)
    client:receive(Writer.new():packet(7), 3.2)
    client:advance(3.2)
    assert.same({ 7, "reset", 7, {} }, { #log, log[7], client:time(), client:ids() })
  end)

  it("stops within two seconds of the last packet", function()
    for _, script in ipairs { walk, function(tick) return tick == 1 and walk(1) or {} end } do
      local frames = play(30, script, { linger = 4 })
      assert.equal(frames[#frames].time, frames[#frames - 120].time)
    end
  end)

  it("draws all that it has when packets stop, however long its delay", function()
    for _, delay in ipairs { 2, 5 } do
      local client, last = new_client { delay = delay }, nil
      client:on("event", function(_, tick) last = tick end)
      local frames = play(100, function(tick) return { walk(tick), 119, 2, tick } end, { client = client, linger = 6 })
      assert.equal(100, last)
      assert.near(50, frames[#frames].x, 0.25)
      assert.is_true(select(2, paces(frames, 0)) < 20, "it jumped to the end")
    end
  end)

  it("follows a move at once and without a dash, while the drawn moment waits for a server that stalled", function()
    local frames = play(100, function(tick)
      return tick == 1 and appear(2, 0, 0) or tick >= 40 and move(2, (tick - 39) / 2, 0) or tick % 10 == 9 and {} or nil
    end, { arrival = function(tick) return tick / 10 + (tick >= 40 and 3 or 0) end })
    local least, most = paces(frames, 7.15)
    assert(least > 2 and most < 10, ("the pace was from %.2f to %.2f"):format(least, most))
  end)

  it("finds the server's tick again after the server or the link has stalled", function()
    for _, arrival in ipairs {
      function(tick) return tick / 10 + (tick >= 30 and 3 or 0) end,
      function(tick) return tick >= 30 and math.max(tick / 10, 6) or tick / 10 end,
    } do
      local frames = play(150, walk, { arrival = arrival })
      assert_steady(frames, 11)
      assert.near(148.4, frames[#frames].time, 0.8)
    end
  end)
end)
