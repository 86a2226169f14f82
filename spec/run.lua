-- Runs the specs in whichever interpreter runs this file: lua5.4 spec/run.lua [busted's options]
if _VERSION == "Lua 5.5" and not pcall(require, "busted.runner") then return require("spec.support.runner")(arg) end
require "busted.runner" { standalone = false }
