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
    ["quoted fields and other columns"] = '"name","frame","id","x","y"\n"a, ""b""\nc","0","7","1.5","-2"\n'
      .. ",1,7,1200.25,3\n",
    ["titles and blank rows"] = "Walk of 3 May;;;\n;;;\n\nframe;id;x;y\n0;7;1,5;-2\n;;;\n1;7;1200,25;3\n\n",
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
  end)

  it("takes the user's columns over a header", function()
    local columns = { "frame", "id", "x", "_", "y" }
    assert.equal("0 1 2 4", read("frame,id,x,y,z\n0,1,2,3,4", { columns = columns }))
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
    ["#DIV/0!,1,2,3\n1,1,2,3"] = 'line 1: "#DIV/0!,1,2,3" is neither a title nor a whole row',
    ["0,1,2,3\n#N/A,1,2,3"] = 'line 2: frame must be a number, got "#N/A"',
    ["0 1.5 2 3"] = "line 1: id must be a whole number, got 1.5",
    ["0 1.23457E+11 2 3"] = "line 1: id 1.23457E+11 has lost digits",
    ["0 1 2 3\n0 1 4 5"] = "line 2: id 1 is in frame 0 twice (also on line 1)",
    ["1 1 2 3\n0 2 2 3"] = "line 2: frame 0 comes after frame 1; sort the rows by frame",
    ["who,frame,x,y\n1,0,2,3"] = 'line 1: the header "who,frame,x,y" has no column id',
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
