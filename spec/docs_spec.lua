-- Tests the manual in both languages: its examples, its links, its glossaries, and that it has every public name.
--
-- Each example program runs in an empty directory of its own.
-- * A `lua` block that starts with `local ... = require` begins a program. Any other continues the one before it.
-- * `--> text` is a line that the program prints. If a program has any, they are its whole output, tabs as spaces.
-- * A program that requires skynet, and a block right after the line `<!-- not run -->`, are only compiled.
local lua = require "spec.support.lua"
local scene = require "spec.support.scene"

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

local PAGES = lua.shell("find README*.md docs -name '*.md' 2>/dev/null | sort")

describe("the example in", function()
  for page in lines_of(PAGES) do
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

local function prose_of(page)
  return (lua.read(page):gsub("```.-```", ""))
end

--- The anchors that GitHub gives to the page's headings.
local function anchors_of(page)
  local anchors = {}
  for heading in ("\n" .. prose_of(page)):gmatch("\n#+ ([^\n]*)") do
    anchors[heading:lower():gsub("[^%w\128-\255 _-]", ""):gsub(" ", "-")] = true
  end
  return anchors
end

describe("every link in", function()
  for page in lines_of(PAGES) do
    it(page .. " leads somewhere", function()
      local broken = {}
      for link in prose_of(page):gmatch("%]%(([^):]*)%)") do
        local name, anchor = link:match("^([^#]*)#?(.*)$")
        local path = name == "" and page or page:gsub("[^/]*$", "") .. name
        local file = io.open(path)
        if file then file:close() end
        if not file or (anchor ~= "" and not anchors_of(path)[anchor]) then broken[#broken + 1] = link end
      end
      assert.equal("", table.concat(broken, " "))
    end)
  end
end)

--- The paragraphs that offer a module to download, or a way without Rust that is not `make dist`.
local function offers_of_a_download(text)
  local offers = {}
  for paragraph in (text:lower() .. "\n\n"):gmatch("(.-)\n\n") do
    local function says(...)
      for _, words in ipairs { ... } do
        if paragraph:find(words) then return true end
      end
    end
    local fetches = says("download", "下载", "/releases", "from a release")
      and says("archive", "module", "aoi%.so", "模块", "/releases")
    local skips_rust = says("without rust", "不需要 rust", "不想安装 rust") and not says("^#", "make dist")
    if fetches or skips_rust then offers[#offers + 1] = paragraph end
  end
  return table.concat(offers, "\n\n")
end

describe("a module to download", function()
  it("is offered by no page, nor by scripts/need when Rust is missing", function()
    for page in lines_of(PAGES) do assert.equal("", offers_of_a_download(lua.read(page)), page) end

    local advice = lua.shell("CARGO=false scripts/need")
    assert.matches("make dist", advice)
    assert.equal("", offers_of_a_download(advice))
  end)

  it("is noticed in either language", function()
    for _, offer in ipairs { "download an archive.", "without rust, take a ready module.", "请下载预编译的模块。" } do
      assert.equal(offer, offers_of_a_download("Install it.\n\n" .. offer))
    end
  end)
end)

describe("the two glossaries", function()
  local function words_in(page, row)
    local words = {}
    for word in lua.read(page):gmatch(row) do words[#words + 1] = word end
    return scene.sorted(words)
  end

  it("have the same English words", function()
    local english = words_in("docs/glossary.md", "\n| ([a-z][a-z, -]*) |")
    assert.is_true(scene.has(english, "watcher"))
    assert.same(english, words_in("docs/zh-CN/glossary.md", "\n|[^|]*| ([a-z][a-z, -]*) |"))
  end)
end)

--- The page that must have the public names of the files under each path.
local HOMES = {
  ["lua/meta/aoi.lua"] = "reference.md",
  ["lua/meta/space.lua"] = "reference.md",
  ["lua/meta/sync.lua"] = "sync.md",
  ["lua/meta/collider.lua"] = "collider.md",
  ["lua/aoi/client/"] = "client.md",
  ["lua/aoi/skynet/"] = "skynet.md",
  ["lua/aoi/shard/"] = "sharding.md",
  ["lua/aoi/debug/"] = "debugging.md",
  ["lua/aoi/compat/"] = "migrating.md",
}

--- Pinned because their files declare them, though only the library calls them.
local INTERNAL = {
  ["lua/aoi/debug/recorder.lua"] = "new",
  ["lua/aoi/compat/sundream/laoi.lua"] = "within",
}

local function home_of(path)
  for prefix, page in pairs(HOMES) do
    if path:sub(1, #prefix) == prefix then return page end
  end
  error("no page is given for " .. path)
end

--- { [page] = names }: the pinned functions, and the fields and string values in the annotations of the native ones.
local function public_names()
  local names_by_page, path = {}, nil
  local function add(name)
    local names = names_by_page[home_of(path)] or {}
    names_by_page[home_of(path)] = names
    if name ~= INTERNAL[path] then names[#names + 1] = name end
  end

  for line in io.lines("spec/public_api.txt") do
    path = line:match("^lua/%S+") or path
    for name in line:gmatch(" [.:]([%w_]+)%(") do add(name) end
    for annotation in lines_of(line:find("^lua/meta/") and lua.read(path) or "") do
      for field in annotation:gmatch("@field ([%w_]+)") do add(field) end
      for value in (annotation:match("^%-%-%-[@|][^#]*") or ""):gmatch('"([%w_]+)"') do add(value) end
    end
  end
  return names_by_page
end

--- Those of the names that the text does not have in code.
local function missing_from(text, names)
  local seen, missing = {}, {}
  for code in text:gsub("```", "`"):gmatch("`(.-)`") do
    for word in code:gmatch("[%w_]+") do seen[word] = true end
  end
  for _, name in ipairs(names) do
    if not seen[name] then missing[#missing + 1], seen[name] = name, true end
  end
  return table.concat(missing, " ")
end

--- A page's translation. For a page that has none, its row in the index that ends the Chinese reference.
local function in_chinese(page)
  if PAGES:find("docs/zh-CN/" .. page, 1, true) then return lua.read("docs/zh-CN/" .. page) end
  return lua.read("docs/zh-CN/reference.md"):match("\n| %[%w+%]%(%.%./" .. page:gsub("%p", "%%%0") .. "%)[^\n]*") or ""
end

describe("every public name of", function()
  local names_by_page = public_names()

  for _, page in ipairs(scene.sorted_keys(names_by_page)) do
    it(page .. " is there in English", function()
      assert.equal("", missing_from(lua.read("docs/" .. page), names_by_page[page]))
    end)

    it(page .. " is there in Chinese", function()
      assert.equal("", missing_from(in_chinese(page), names_by_page[page]))
    end)
  end
end)

describe("the check of public names", function()
  local names_by_page = public_names()

  it("reports a method, an option or a reason that is only in the prose, or not in the index", function()
    for _, text in ipairs { lua.read("docs/reference.md"), in_chinese("reference.md") } do
      for _, name in ipairs { "line_of_sight", "through_walls", "in_margin" } do
        assert.equal(name, missing_from(text:gsub(name, "") .. name, names_by_page["reference.md"]))
      end
    end
    assert.equal("raycast", missing_from(in_chinese("collider.md"):gsub("`raycast`", ""), names_by_page["collider.md"]))
  end)
end)
