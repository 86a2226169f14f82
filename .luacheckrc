-- The code runs on several Luas and tests for what it uses, so any of their standard names may appear.
std = "max"
max_line_length = 120

include_files = { "**/*.lua", "lua/bin/*", "rockspec/*.rockspec", ".busted", ".luacheckrc" }
exclude_files = { ".tools/", "build/", "target/", "fuzz/", "**/node_modules/" }

files["spec/**/*_spec.lua"] = { std = "+busted" }
files[".busted"] = { std = "min" }

-- Declarations have arguments and no bodies.
files["lua/meta/"] = { unused = false }
