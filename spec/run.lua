-- Runs busted in whichever interpreter runs this file: lua5.4 spec/run.lua [busted's options]
require "busted.runner" { standalone = false }
