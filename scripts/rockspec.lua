-- Copies a rockspec from stdin to stdout, with its source's address set to $URL.
local url = assert(os.getenv("URL"), "URL is not set")
local text, found = io.read("*a"):gsub('url = "[^"]*"', function() return ("url = %q"):format(url) end)
assert(found == 1, "the rockspec must have exactly one url")
io.write(text)
