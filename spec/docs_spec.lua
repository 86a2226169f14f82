-- Runs the Lua examples of README*.md and docs/*.md, each program in an empty directory of its own.
--
-- * A `lua` block that starts with `local ... = require` begins a program. Any other continues the one before it.
-- * `--> text` is a line that the program prints. If a program has any, they are its whole output, tabs as spaces.
-- * A program that requires skynet, and a block right after the line `<!-- not run -->`, are only compiled.
local lua = require "spec.support.lua"

local function lines_of(text)
  return text:gmatch("([^\n]*)\n")
end

--- The page's `lua` blocks, as { first = line number, source, is_exempt }.
local function blocks_of(page)
  local blocks, block, previous, number = {}, nil, "", 0
  for line in lines_of(lua.read(page)) do
    number = number + 1
    if block and line:find("^%s*```") then
      blocks[#blocks + 1], block = block, nil
    elseif block then
      block.source = block.source .. line .. "\n"
    elseif line:find("^%s*```lua%s*$") then
      block = { first = number + 1, source = "", is_exempt = previous == "<!-- not run -->" }
    end
    if line ~= "" then previous = line end
  end
  return blocks
end

--- Blank lines stand in for the prose, so that an error's line number is the page's.
local function programs_of(page)
  local programs, current = {}, nil
  for _, block in ipairs(blocks_of(page)) do
    local code = block.source:gsub("%-%-[^\n]*", "")
    local program = not block.is_exempt and not code:find("^%s*local [^\n]*= require") and current
    if not program then
      program = { first = block.first, source = "", is_exempt = block.is_exempt }
      programs[#programs + 1] = program
    end
    if not block.is_exempt then current = program end
    local _, line_count = program.source:gsub("\n", "")
    program.source = program.source .. ("\n"):rep(block.first - 1 - line_count) .. block.source
    program.is_exempt = program.is_exempt or code:find("require[%s(]*[\"'][%w.]*skynet") ~= nil
  end
  return programs
end

local ROOT = lua.shell("pwd"):gsub("\n$", "")

local function absolute(search_path)
  return (search_path:gsub("[^;]+", function(entry) return entry:find("^/") and entry or ROOT .. "/" .. entry end))
end

local function run(source)
  local directory = lua.shell("mktemp -d"):gsub("\n$", "")
  local file = assert(io.open(directory .. "/example.lua", "w"))
  file:write(("package.path, package.cpath = %q, %q; "):format(absolute(package.path), absolute(package.cpath)), source)
  file:close()
  local output, status = lua.shell(("cd '%s' && %s example.lua"):format(directory, lua.command()))
  lua.shell(("rm -r '%s'"):format(directory))
  return output, status
end

describe("the example in", function()
  for page in lines_of(lua.shell("find README*.md docs -name '*.md' 2>/dev/null | sort")) do
    for _, program in ipairs(programs_of(page)) do
      it(("%s:%d %s"):format(page, program.first, program.is_exempt and "compiles" or "runs"), function()
        lua.compile(program.source, "@" .. page, {})
        if program.is_exempt then return end

        local output, status = run(program.source)
        assert.equal(0, status, output)
        local expected = ""
        for line in program.source:gmatch("%-%-> ([^\n]*\n)") do expected = expected .. line end
        if expected ~= "" then assert.equal(expected, (output:gsub("\t", " "))) end
      end)
    end
  end
end)
