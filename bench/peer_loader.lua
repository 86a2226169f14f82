-- Loads other projects' modules, already built, from the folder named by AOI_PEERS.
-- They are loaded by path, since several share a module name with each other or with this one.
local peer_loader = {}

local folder = os.getenv "AOI_PEERS"
local loaded = {}

-- Returns why a side cannot run here, or nil if it can.
function peer_loader.obstacle(side)
  if not side.file then return nil end
  if not folder or folder == "" then return "AOI_PEERS is not set" end
  if _VERSION ~= "Lua 5.4" then return "peers run on Lua 5.4 only" end
  local file = io.open(folder .. "/" .. side.file)
  if not file then return "AOI_PEERS has no " .. side.file end
  file:close()
end

-- `entry` names a native module's opening function.
function peer_loader.load(file, entry)
  if not loaded[file] then
    local path = folder .. "/" .. file
    loaded[file] = entry and assert(package.loadlib(path, entry))() or dofile(path)
  end
  return loaded[file]
end

return peer_loader
