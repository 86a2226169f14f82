-- Answers that may be open. Within rounding of some edges either answer is right, and the model takes the space's.
local verdict = { NO = 0, EITHER = 1, YES = 2, all = math.min, any = math.max }

function verdict.of(holds)
  return holds and verdict.YES or verdict.NO
end

--- A boolean: `told` where the verdict is open.
function verdict.resolve(value, told)
  return value == verdict.YES or value == verdict.EITHER and told == true
end

return verdict
