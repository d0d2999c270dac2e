std = "lua54"
max_line_length = 100
include_files = { "**/*.lua", "bin/gpuprim", "rockspec/*.rockspec",
  ".busted", ".luacheckrc" }
exclude_files = { "build*/", ".*/" }

files["lua/gpuprim/types/"] = { unused = false, max_comment_line_length = false }
files["examples/love/"] = { std = "luajit", globals = { "love" } }
files["spec/"] = { std = "+busted" }
