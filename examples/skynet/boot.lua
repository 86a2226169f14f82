-- Starts the real first service. Left to itself, skynet idles for ever if that fails or hangs.
local skynet = require "skynet"

local TIME_LIMIT = 180

local function give_up(reason)
  io.stderr:write(("%s %s\n"):format(os.getenv "START", reason))
  os.exit(1)
end

skynet.start(function()
  skynet.timeout(100 * TIME_LIMIT, function() give_up "ran out of time" end)
  if not pcall(skynet.newservice, os.getenv "START") then
    skynet.sleep(10) -- for the log to be written
    give_up "failed"
  end
end)
