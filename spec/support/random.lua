-- A seeded generator that gives the same numbers on every Lua (Park and Miller's, exact in doubles).
local MODULUS = 2147483647

local Random = {}
Random.__index = Random

function Random.new(seed)
  local random = setmetatable({ state = seed % (MODULUS - 1) + 1 }, Random)
  for _ = 1, 4 do random:real(0, 1) end -- neighbouring seeds start out alike
  return random
end

function Random:real(low, high)
  self.state = self.state * 48271 % MODULUS
  return low + (high - low) * (self.state / MODULUS)
end

function Random:integer(low, high)
  return math.floor(self:real(low, high + 1))
end

function Random:chance(probability)
  return self:real(0, 1) < probability
end

function Random:pick(list)
  return list[self:integer(1, #list)]
end

return Random
