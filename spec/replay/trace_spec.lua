local problem = require "aoi.replay.problem"
local Trace = require "aoi.replay.trace"

--- The rows of a file as "frame id x y [z]" joined by " / ", or the message that refused it.
local function read(content, options)
  local file, rows = assert(io.tmpfile()), {}
  file:write(content)
  file:seek("set")
  local ok, err = pcall(function()
    local trace = Trace.open(file, options or {})
    for frame in trace.next_frame, trace do
      for _, row in ipairs(frame.rows) do
        local z = row.z and (" %.14g"):format(row.z) or ""
        rows[#rows + 1] = ("%.14g %d %.14g %.14g%s"):format(frame.number, row.id, row.x, row.y, z)
      end
    end
  end)
  file:close()
  return ok and table.concat(rows, " / ") or problem.message(err) or error(err, 0)
end

describe("a trace", function()
  local ROWS = "0 7 1.5 -2 / 1 7 1200.25 3"
  local TABS = "0\t7\t1.5\t-2\n1\t7\t1200.25\t3\n"

  for name, content in pairs {
    ["tabs"] = TABS,
    ["runs of spaces"] = "  0   7     1.5  -2\n  1   7 1200.25   3",
    ["tabs and spaces mixed"] = "0\t7\t1.5\t-2\n1 7\t\t1200.25  3\n",
    ["commas and padding"] = "0, 7, 1.5, -2\n1, 7, 1200.25, 3\n",
    ["bars"] = "0|7|1.5|-2\n1|7|1200.25|3\n",
    ["semicolons and decimal commas"] = "0;7;1,5;-2\n1;7;1200,25;3\n",
    ["spaces and decimal commas"] = "0 7 1,5 -2\n1 7 1200,25 3\n",
    ["thousands marked by points"] = "0;7;1,5;-2\n1;7;1.200,25;3\n",
    ["thousands marked by commas"] = '0,7,1.5,-2\n1,7,"1,200.25",3\n',
    ["thousands marked by spaces, and a minus sign"] = "0;7;1,5;\226\136\1462\n1;7;1\194\160200,25;3\n",
    ["ids and frames written as floats"] = "0.0 7.0 1.5 -2\n1.000e+00 7.000000e+00 1.20025e3 +3\n",
    ["a header in another case and order"] = "Y,ID,X,Frame\n-2,7,1.5,0\n3,7,1200.25,1\n",
    ["other names and units"] = "time (s) entity_id pos_x [m] pos_y [m]\n" .. TABS,
    ["a row of units"] = "t\tid\tx\ty\ns\t-\tm\tm\n" .. TABS,
    ["both frame and time"] = "time,frame,id,x,y\n9.5,0,7,1.5,-2\n9.6,1,7,1200.25,3\n",
    ["a header as a comment"] = "# id frame x y\n7 0 1.5 -2\n#7 0 9 9\n7 1 1200.25 3\n",
    ["units after slashes, below other comments"] = "# rate: 25 fps\n#X,Y: in metres\n# id frame x/m y/m\n"
      .. "7\t0\t1.5\t-2\n7\t1\t1200.25\t3\n",
    ["units after spaced slashes or 'in'"] = "id time / s x in cm y in cm\n7 0 1.5 -2\n7 1 1200.25 3\n",
    ["units as suffixes"] = "Vehicle_ID,time_ms,x_m,y_m\n7,0,1.5,-2\n7,1,1200.25,3\n",
    ["longer names"] = "personId,frameIndex,xCenter,yCenter,xVelocity\n7,0,1.5,-2,9\n7,1,1200.25,3,9\n",
    ["a whole name beside one with a unit"] = "frame,id,x_px,y_px,x,y\n0,7,9,9,1.5,-2\n1,7,9,9,1200.25,3\n",
    ["a second point that has a z"] = "frame,id,x,y,world_x,world_y,world_z\n0,7,1.5,-2,9,9,9\n1,7,1200.25,3,9,9,9\n",
    ["comments that list the columns as they are read"] = "# Run 3: frame id x y, in metres\n"
      .. TABS:gsub("\n", "\n# frame id x y\n"),
    ["a comment lined up with tabs"] = "#ID\tFR\tX\t\tY\tA\n\n7\t0\t1.5\t-2\t9\n7\t1\t1200.25\t3\t9\n",
    ["a comment with a label and another separator"] = "# Columns: id, frame, x, y\n7 0 1.5 -2\n7 1 1200.25 3\n",
    ["a comment with spaces over commas"] = "# id frame x y\n7,0,1.5,-2\n7,1,1200.25,3\n",
    ["a comment and a row of units"] = "# id frame x y\n- s m m\n7 0 1.5 -2\n7 1 1200.25 3\n",
    ["a sentence that names the columns too"] = "# each frame gives an id its x and y\n# id frame x y\n"
      .. "# x and y are by id and frame\n7 0 1.5 -2\n7 1 1200.25 3\n",
    ["a comment above the real header"] = "# id frame x y\nframe id x y\n" .. TABS,
    ["a comment that is no header"] = "# walkers on the square\n" .. TABS,
    ["quoted fields and other columns"] = '"name","frame","id","x","y"\n"a, ""b""\nc","0","7","1.5","-2"\n'
      .. ",1,7,1200.25,3\n",
    ["titles and blank rows"] = "Walk of 3 May;;;\n;;;\n\nframe;id;x;y\n0;7;1,5;-2\n;;;\n1;7;1200,25;3\n\n",
    ["a title with commas, and no header"] = "Campus square, 3 May, morning\n" .. TABS:gsub("\t", ","),
    ["a label and its value, and no header"] = "Exported by\tthe tracker\t\t\n" .. TABS,
    ["a sentence, and no header"] = "Time and place of each player\n" .. TABS:gsub("\t", " "),
    ["a title and no header"] = "Campus square\n\n" .. TABS,
    ["empty columns at the edges"] = ",0,7,1.5,-2,,\n,1,7,1200.25,3,,\n",
    ["a byte-order mark and CRLF"] = "\239\187\191frame,id,x,y\r\n0,7,1.5,-2\r\n1,7,1200.25,3\r\n",
    ["CR alone"] = TABS:gsub("\n", "\r"),
    ["two files joined"] = "frame,id,x,y\n0,7,1.5,-2\n\239\187\191frame,id,x,y\n1,7,1200.25,3\n",
    ["UTF-16, low byte first"] = "\255\254" .. TABS:gsub(".", "%0\0"),
    ["UTF-16, high byte first"] = "\254\255" .. TABS:gsub(".", "\0%0"),
  } do
    it("is read with " .. name, function() assert.equal(ROWS, read(content)) end)
  end

  it("takes z from a fifth column or from the header", function()
    assert.equal("0 1 2 3 4", read "0 1 2 3 4")
    assert.equal("0 1 2 3 4", read "frame,id,x,z,y\n0,1,2,4,3")
    assert.equal("0 1 2 3 4", read "frame,id,x,y,z_m\n0,1,2,3,4")
  end)

  it("takes the user's columns over a header", function()
    local columns = { "frame", "id", "x", "_", "y" }
    assert.equal("0 1 2 4", read("frame,id,x,y,z\n0,1,2,3,4", { columns = columns }))
    assert.equal("0 1 2 4", read("# id frame x y: m\n0,1,2,3,4\n# id frame x y", { columns = columns }))
  end)

  it("names the field that is no number in the user's columns, whatever the header", function()
    local options, refusal = { columns = { "frame", "id", "x", "y" } }, 'line 2: id must be a number, got "car_7"'
    assert.equal(refusal, read("step_time;car_id;car_x;car_y\n1;car_7;1;2", options))
    assert.equal(refusal, read("step_time;car_id;car_x;car_y\n1;car_7;1;2\n1;8;1;2", options))
    assert.equal(refusal, read("t car x y\n1 car_7 1 2", options))
    assert.equal(refusal, read("t;car;a;b;note\n1;car_7;1;2;", { columns = { "frame", "id", "x", "y", "_" } }))
    assert.equal('line 1: frame must be a number, got "00:01"', read("00:01,car_7,1,2", options))
    assert.equal('line 1: frame must be a number, got "start"',
      read("bus,start,car_7,1,2\nbus,1,7,1,2", { columns = { "_", "frame", "id", "x", "y" } }))
  end)

  it("is read by the user's columns under a header with an empty cell", function()
    assert.equal("5 0 1 2", read(",time,x,y\n0,5,1,2", { columns = { "id", "frame", "x", "y" } }))
  end)

  it("settles a doubtful number by the rest of the file, or by the option", function()
    assert.equal("0 1 1.234 2.5", read "0;1;1,234;2,5")
    assert.equal("0 1 2.5 1234", read "0;1;2,5;1.234")
    assert.equal("0 1 1.234 2", read "0,1,1.234,2")
    assert.equal("0 1 1234 2", read("0;1;1.234;2", { decimal = "," }))
  end)

  it("keeps a 64-bit id exact, or refuses it where Lua cannot", function()
    assert.equal(math.maxinteger and "0 9007199254740993 1 2" or
      "line 1: id 9007199254740993 is too large to be read exactly", read "0 9007199254740993 1 2")
  end)

  it("counts lines across blocks, wherever a CRLF is cut", function()
    for padding = 0, 2 do
      local content = "0 1 2 3" .. (" "):rep(padding) .. ("\r\n"):rep(40000) .. "0 2 oops 3"
      assert.equal('line 40001: x must be a number, got "oops"', read(content))
    end
  end)

  it("is sorted on request, and a frame keeps the order of its rows", function()
    assert.equal("0 9 1 2 0 / 0 4 5 6 7 / 1.5 9 3 4 5 / 10 4 7 8 9",
      read("frame id x y z\n10 4 7 8 9\n1.5 9 3 4 5\n0 9 1 2 0\n0.0 4 5 6 7", { sort = 4 }))
    assert.equal("line 3: id 1 is in frame 1 twice (also on line 1)", read("1 1 2 3\n0 1 2 3\n1 1 2 3", { sort = 4 }))
    assert.matches("^line 3: .*at most 2 can be sorted in memory", read("1 1 2 3\n0 1 2 3\n2 1 2 3", { sort = 2 }))
  end)

  describe("without a header", function()
    local SWAPPED = "smooth only if the id comes before the frame; give --columns id,frame,x,y (or --columns frame,id,"

    --- Walkers on paths of their own, one track after another.
    local function tracks(count, frames, stagger, is_frame_first)
      local rows = {}
      for id = 1, count do
        for step = 1, frames do
          local frame = id * stagger + step
          local x, y = id * 37 % 101 + step * math.cos(id), id * 61 % 97 + step * math.sin(id)
          rows[#rows + 1] = ("%d %d %.2f %.2f"):format(is_frame_first and frame or id, is_frame_first and id or frame,
            x, y)
        end
      end
      return table.concat(rows, "\n")
    end

    for name, shape in pairs {
      ["two short tracks"] = { 2, 3, 0 },
      ["tracks that overlap in time"] = { 12, 30, 7 },
      ["tracks that never meet"] = { 5, 20, 100 },
      ["one track"] = { 1, 30, 43 },
    } do
      it("is refused only if the id comes first in " .. name, function()
        local id_first = tracks(shape[1], shape[2], shape[3], false)
        assert.matches(SWAPPED, read(id_first), 1, true)
        local rows = read(tracks(shape[1], shape[2], shape[3], true), { sort = 1e6 })
        assert.matches("^%d+ 1 ", rows)
        assert.equal(rows, read(id_first, { sort = 1e6, columns = { "id", "frame", "x", "y" } }))
      end)
    end

    it("is refused when its first track alone fills the sample", function()
      assert.matches(SWAPPED, read(tracks(2, 10500, 0, false)), 1, true)
    end)

    it("may start with a large frame that stands in line", function()
      local rows = {}
      for i = 0, 10600 do rows[i + 1] = ("%d %d %d 0"):format(math.floor(i / 10500), i % 10500, i % 10500) end
      assert.matches("^0 0 0 0 / ", read(table.concat(rows, "\n")))
    end)

    it("is told the columns that it has", function()
      assert.matches("--columns _,id,frame,x,y,z ", read ",1,0,0,0,0\n,1,1,1,0,0\n,1,2,2,0,0\n,2,0,50,0,0\n,2,1,51,0,0",
        1, true)
    end)
  end)

  it("gives a frame before it has read the whole file", function()
    local file = assert(io.tmpfile())
    for frame = 1, 50000 do file:write(frame, " 1 2 3\n") end
    local size = file:seek()
    file:seek("set")
    assert.equal(1, Trace.open(file, {}):next_frame().number)
    assert.is_true(file:seek() < size / 4)
    file:close()
  end)

  for content, message in pairs {
    ["0;1;1,234;2"] = 'line 1: "1,234" may be a fraction or thousands; give --decimal',
    ["0;1;1.234;2\n1;1;2,5;2"] = 'line 1: "1.234" may be a fraction or thousands',
    ["0;1;1,5;2\n1;1;2.5;2"] = 'line 2: x is "2.5", but this file\'s numbers have a decimal comma',
    ["0,1,1,5,2,5"] = "line 1: the row has 6 fields (with decimal commas",
    ["frame,id,x,y\n0,1,1,5,2"] = "line 2: the row has 5 fields, but the trace has 4 columns",
    ["0 1 2 3\n1 1 2"] = "line 2: the row has 3 fields",
    ["0,1,2,3\n1,1,,3"] = "line 2: x must be a number, got an empty field",
    ["0 1 2 3\n1 1 nan 3"] = 'line 2: x must be a number, got "nan"',
    ["0 1 2 3\n1 1 0x10 3"] = 'line 2: x must be a number, got "0x10"',
    ["0 1 2 1e13"] = "line 1: y must lie between -1e12 and 1e12",
    ["0 1 2\n1 1 2 3"] = 'line 1: "0 1 2" is neither a title nor a whole row',
    ["0 NA NA NA\n1 1 2 3"] = "line 1: \"0 NA NA NA\" is neither a title nor a whole row",
    ["#DIV/0!,1,2,3\n1,1,2,3"] = 'line 1: frame must be a number, got "#DIV/0!"',
    ["0,1,2,3\n#N/A,1,2,3"] = 'line 2: frame must be a number, got "#N/A"',
    ["0 1.5 2 3"] = "line 1: id must be a whole number, got 1.5; if the id comes first, give --columns id,frame,x,y",
    ["# who frame x y\n1 0 2 3"] = 'line 1: the header "# who frame x y" has no column id',
    ["id,frame,local_x,local_y,global_x\n1,0,2,3,4"] = "line 1: two columns may be x",
    ["frame,id,x,z,world_x,world_y,world_z\n0,1,2,3,4,5,6"] = "line 1: two columns may be x; rename",
    ["# id frame y x: in metres\n# 25 fps\n1 0 2 3"] = 'line 1: the comment "# id frame y x: in metres" lists',
    ["# 1:id 2:frame 3:x 4:y\n1 0 2 3"] = 'line 1: the comment "# 1:id 2:frame 3:x 4:y" lists the columns as id,frame',
    ["# frame id x y\n0 1 2 3\n# id frame x y\n2 1 2 3"] = 'line 3: the comment "# id frame x y" lists',
    ["1e999 1 2 3"] = "line 1: frame 1e999 is too large",
    ["# id frame x y\n"] = "line 1: no rows follow the header",
    ["0 1.23457E+11 2 3"] = "line 1: id 1.23457E+11 has lost digits",
    ["0 1 2 3\n0 1 4 5"] = "line 2: id 1 is in frame 0 twice (also on line 1)",
    ["1 1 2 3\n0 2 2 3"] = "line 2: frame 0 comes after frame 1; sort the rows by frame",
    ["who,frame,x,y\n1,0,2,3"] = 'line 1: the header "who,frame,x,y" has no column id',
    [",time,x,y\n0,0,1,2\n1,1,2,3"] = 'line 1: the header ",time,x,y" has no column id',
    ["Walk\n;id;x;y\n0;7;1;2"] = 'line 2: the header ";id;x;y" has no column frame',
    [",,x,y\n0,0,1,2"] = 'line 1: the header ",,x,y" has no column frame',
    ["frame,id,east,\n0,0,1,2"] = 'line 1: the header "frame,id,east," has no column x',
    ["\tzeit\tost\tnord\n0\t0\t1\t2"] = 'line 1: the header " zeit ost nord" has no column frame',
    ["wer,wann,ost,\n0,0,1,2"] = 'line 1: the header "wer,wann,ost," has no column frame',
    ["   time x y\n0 0 1 2"] = 'line 1: the header "   time x y" has no column id',
    ["time,x,y\n0 0 1 2"] = 'line 1: the header "time,x,y" has no column id',
    ["car time east north\n7 0 1 2"] = 'line 1: the header "car time east north" has no column id',
    ["who when east north\n7 0 1 2"] = 'line 1: the header "who when east north" has no column frame',
    [",,east,north\n0,0,1,2"] = 'line 1: the header ",,east,north" has no column frame',
    ["Walk in the park\n0 7 1 2"] = 'line 1: the header "Walk in the park" has no column frame; name the columns '
      .. "frame, id, x, y in a header, or give --columns; if it is a title, start it with #",
    ["when;car;a;b\n1;car_7;1;2"] = 'line 1: the header "when;car;a;b" has no column frame',
    ["1;car_7;1;2"] = 'line 1: id must be a number, got "car_7"',
    ["0,,1,2,3\n0,8,1,2,3"] = "line 1: column 2 is empty here but not on line 2",
    [",0,1,2,3\n0,5,7,1,2"] = "line 1: column 1 is empty here but not on line 2",
    ["frame,id,x\n0,1,2"] = 'line 1: the header "frame,id,x" has no column y',
    ["frame,id,x,y,X\n0,1,2,3,4"] = "line 1: two columns may be x",
    ['0,1,2,3\n1,1,"2,3\n2,1,2,3'] = "line 2: a quote is never closed",
    ["frame,id,x,y\n"] = "line 1: no rows follow the header",
    ["PK\3\4"] = "the file is a spreadsheet or a zip archive",
    [""] = "the file has no rows",
  } do
    it("is refused with: " .. message, function() assert.equal(message, read(content):sub(1, #message)) end)
  end
end)
