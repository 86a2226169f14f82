
local aoi = require "aoi"
local lua = require "spec.support.lua"
local Random = require "spec.support.random"
local replay = require "aoi.replay"
local scene = require "spec.support.scene"

local RADIUS = 10

local function slurp(file)
  file:seek("set")
  local content = file:read("*a")
  file:close()
  return content
end

local function run(...)
  local out, err = assert(io.tmpfile()), assert(io.tmpfile())
  local status = replay.main({ ... }, out, err)
  return slurp(out), slurp(err), status
end

--- Frames of walkers who come and go, each a list of {id, x, y}.
local function random_frames()
  local random, walkers, frames = Random.new(5), {}, {}
  for id = 1, 40 do walkers[id] = { id, random:integer(0, 60), random:integer(0, 60) } end
  for number = 1, 130 do
    frames[number] = {}
    for id, walker in ipairs(walkers) do
      walkers[id] = { id, walker[2] + random:integer(-3, 3), walker[3] + random:integer(-3, 3) }
      if random:chance(0.9) then table.insert(frames[number], walkers[id]) end
    end
  end
  return frames
end

--- Counts events by testing every pair that a call touches, or that a frame does.
local function brute_force(frames, is_deferred)
  local at, sees, counts = {}, {}, { [true] = 0, [false] = 0 }
  local function judge(id)
    for other = 1, 40 do
      local a, b, pair = at[id], at[other], math.min(id, other) * 100 + math.max(id, other)
      local near = id ~= other and a ~= nil and b ~= nil and (a[2] - b[2]) ^ 2 + (a[3] - b[3]) ^ 2 <= RADIUS ^ 2
      if near ~= (sees[pair] or false) then sees[pair], counts[near] = near, counts[near] + 2 end
    end
  end
  local function put(id, row)
    at[id] = row
    if not is_deferred then judge(id) end
  end
  for _, frame in ipairs(frames) do
    local present = {}
    for _, row in ipairs(frame) do present[row[1]] = true end
    for id = 1, 40 do
      if not present[id] then put(id, nil) end
    end
    for _, row in ipairs(frame) do put(row[1], row) end
    for id = 1, 40 do judge(id) end
  end
  return ("%d (%d enter, %d leave)"):format(counts[true] + counts[false], counts[true], counts[false])
end

describe("aoi-replay", function()
  local frames, path, page = random_frames(), nil, nil

  local function write(content)
    local file = assert(io.open(path, "wb"))
    file:write(content)
    file:close()
  end

  before_each(function()
    local rows = {}
    for number, frame in ipairs(frames) do
      for _, row in ipairs(frame) do rows[#rows + 1] = number .. " " .. table.concat(row, " ") end
    end
    path, page = os.tmpname(), os.tmpname()
    write(table.concat(rows, "\n"))
  end)

  after_each(function()
    os.remove(path)
    os.remove(page)
  end)

  it("counts the events that brute force counts, on every structure", function()
    local immediate, deferred = brute_force(frames, false), brute_force(frames, true)
    assert.not_equal(immediate, deferred)
    for _, index in ipairs(scene.INDEXES) do
      assert.equal(immediate, run(path, "--radius", "10", "--index", index):match("events +([^\n]*)"))
      assert.equal(deferred, run(path, "--radius=10", "--index", index, "--deferred"):match("events +([^\n]*)"))
    end
  end)

  it("plays one track after another as it plays frames, from a file or a pipe", function()
    local rows = { "# id frame x/m y/m" }
    for id = 1, 40 do
      for number, frame in ipairs(frames) do
        for _, row in ipairs(frame) do
          rows[#rows + 1] = row[1] == id and ("%d %d %d %d%s"):format(id, number, row[2], row[3], (" "):rep(30)) or nil
        end
      end
    end
    write(table.concat(rows, "\n"))
    local out, err, status = run(path, "--radius", "10")
    assert.same({ brute_force(frames, false), "130", "", 0 },
      { out:match("events +([^\n]*)"), out:match("frames +(%d+)"), err, status })
    local piped = lua.shell(("cat %s | %s lua/bin/aoi-replay - --radius 10"):format(path, lua.command()))
    assert.equal(out:match("frames.*leave"), piped:match("frames.*leave"))
  end)

  it("prints the space, the totals and the time", function()
    write "0 1 0 0\n0 2 9 9\n1 1 0 0\n2 1 0 0\n2 2 50 0\n"
    local out, err, status = run(path, "--radius", "10", "--shape", "box")
    assert.equal([[
space     aoi.new_grid { radius = 10, shape = "box" }
frames    3
entities  2 (at most 2 at once)
calls     6 (3 add, 2 move, 1 remove)
events    4 (2 enter, 2 leave)
]], out:match("^(.*)time +%d+ ns per call, [%d.]+ ms per frame\n$"))
    assert.same({ "", 0 }, { err, status })
  end)

  it("plays a trace with z in 3D", function()
    write "0 1 0 0 0\n0 2 0 0 11\n1 1 0 0 0\n1 2 0 0 10\n"
    assert.matches("dims = 3 }.*events    2 %(2 enter, 0 leave%)", (run(path, "--radius", "10")))
  end)

  it("compares structures and cell sizes, and ends in the fastest one's constructor", function()
    local out, rows = run(path, "--radius", "10", "--margin", "2", "--compare"), {}
    for index, cell_size, time, events in out:gmatch("\n(%l+) +([%d.-]+) +(%d+) +(%d+) +%d+") do
      rows[#rows + 1] = { index = index, cell_size = tonumber(cell_size), time = tonumber(time) }
      assert.equal(out:match("events +(%d+)"), events)
      assert.is_true(rows[#rows].time >= rows[1].time)
    end
    assert.equal(11, #rows)
    local config = lua.compile(out:match("([^\n]*)\n$") .. " return space", "line", { aoi = aoi })():config()
    assert.same({ rows[1].index, rows[1].cell_size or 10, 2 }, { config.index, config.cell_size, config.margin })
  end)

  it("compares one cell size only where the size decides the events", function()
    local out = run(path, "--radius", "10", "--shape", "cell", "--compare")
    assert.equal(5, select(2, out:gsub("\n%l+ +[%d-]+ +%d+ +%d", "")))
  end)

  it("writes a page with every frame", function()
    assert.equal(0, select(3, run(path, "--radius", "10", "--html", page)))
    assert.equal(#frames, select(2, slurp(assert(io.open(page))):gsub('"caption":"frame %d+"', "")))
  end)

  it("tells of its progress when a run takes long", function()
    local now = 0
    local clock = stub(os, "clock", function()
      now = now + 1
      return now
    end)
    finally(function() clock:revert() end)
    assert.matches("^aoi%-replay: %d+ frames played %(%d+%%%)\n", (select(2, run(path, "--radius", "10"))))
  end)

  it("names the file, the line and the cause of a fault, and prints no result", function()
    write "0 1 0 0\n1 1 x 0\n"
    assert.same({ "", ('aoi-replay: %s: line 2: x must be a number, got "x"\n'):format(path), 1 },
      { run(path, "--radius", "10") })
  end)

  it("reports a file that it cannot read or write", function()
    for message, words in pairs {
      ["cannot open"] = { path .. ".absent", "--radius", "1" },
      ["cannot read"] = { ".", "--radius", "1" },
      ["cannot write"] = { path, "--radius", "1", "--html", path .. "/page.html" },
    } do
      local _, err, status = run(lua.unpack(words))
      assert.matches(message, err)
      assert.equal(1, status)
    end
  end)

  it("refuses wrong arguments", function()
    for message, words in pairs {
      ["name the trace"] = { "--radius", "1" },
      ["--radius is required"] = { path },
      ["--radius needs a value"] = { path, "--radius", "--compare" },
      ['--radius must be a number such as 2.5, at least 0.001, got "2,5"'] = { path, "--radius", "2,5" },
      ["--index must be one of grid, tower"] = { path, "--radius", "1", "--index", "kd" },
      ['unknown option "--raduis"'] = { path, "--raduis", "1" },
      ["one trace at a time"] = { path, path },
      ["leave out --index"] = { path, "--radius", "1", "--compare", "--index", "grid" },
      ["--html would overwrite the trace"] = { path, "--radius", "1", "--html", path },
      ["--columns must name y once"] = { path, "--columns", "frame,id,x" },
    } do
      local _, err, status = run(lua.unpack(words))
      assert.matches(message, err, 1, true)
      assert.equal(2, status)
    end
  end)

  it("runs as a script, on standard input and for --help", function()
    local script = lua.command() .. " lua/bin/aoi-replay"
    local out, status = lua.shell(("cat %s | %s - --radius 10"):format(path, script))
    assert.same({ brute_force(frames, false), 0 }, { out:match("events +([^\n]*)"), status })
    assert.matches("^Usage: aoi%-replay FILE", (lua.shell(script .. " --help")))
    assert.equal(2, select(2, lua.shell(script)))
  end)
end)
