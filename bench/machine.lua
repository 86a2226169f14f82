-- Describes the hardware and software that the figures belong to.
local aoi = require "aoi"

local function output_of(command)
  local pipe = io.popen(command .. " 2>/dev/null")
  local line = pipe:read "*l"
  pipe:close()
  return line
end

return function()
  local processor = output_of "sed -n 's/^model name[^:]*: //p' /proc/cpuinfo"
    or output_of "sysctl -n machdep.cpu.brand_string"
    or "an unknown processor"
  return ("aoi %s on %s; %s, %s cores, %s"):format(
    aoi.version,
    jit and jit.version or _VERSION,
    processor,
    output_of "getconf _NPROCESSORS_ONLN" or "?",
    output_of "uname -sm" or "an unknown system"
  )
end
