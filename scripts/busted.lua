-- Busted, for whichever interpreter runs this file: the system's `busted` may be tied to Lua 5.1.
require "spec.support.lua54.init"
require "busted.runner" { standalone = false }
