-- `make skynet` copies the handles' modules to lualib/aoi/, where they win over those built into aoi.so. If aoi.so is
-- then replaced in another way, old handles would talk to new services. This finds such copies.

-- The Makefile's HANDLE_FILES.
local COPIED = {
  "skynet", "skynet.guard", "skynet.line", "skynet.mailbox", "skynet.methods", "skynet.handle", "skynet.world",
  "internal.observers",
}

-- The library compiles a module and runs it in one call, so a hook takes the chunk and stops it from running.
local function built_in_chunk(library, name)
  local open, chunk = package.loadlib(library, "luaopen_" .. name:gsub("%.", "_")), nil
  if open then
    local thread = coroutine.create(open)
    debug.sethook(thread, function()
      local called = debug.getinfo(2, "Sf")
      if called.what == "main" then
        chunk = called.func
        error "stopped"
      end
    end, "c")
    coroutine.resume(thread, name)
  end
  return chunk
end

---@param path string where Lua files are looked for, like `package.path`
---@return string[] files those whose code is not that of aoi.so
return function(path)
  local library, stale = package.searchpath("aoi", package.cpath), {}
  for _, name in ipairs(library and COPIED or {}) do
    local file = package.searchpath("aoi." .. name, path)
    local copy, original = file and loadfile(file), file and built_in_chunk(library, "aoi." .. name)
    if copy and original and string.dump(copy, true) ~= string.dump(original, true) then
      stale[#stale + 1] = file
    end
  end
  return stale
end
