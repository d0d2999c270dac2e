-- What the C module offers to these Lua files alone.
local core = require "gpuprim.core"

---@alias gpuprim.ArchiveEntry { name: string, index: integer, size: number }

---@class (private) gpuprim.Internal
---@field methods table<string, function> those of buffers and views
---@field byte_order "<"|">" this machine's, as NumPy writes it
---Rebuilds each item of `size` bytes. A source is the position of the byte to take, its negative to
---take that byte as a bool, or 0 for a zero.
---@field rearrange fun(bytes: string, size: number, sources: number[]): string
---A float as a number; an integer or bool as text, since not every Lua can hold all 64 bits.
---@field number_at fun(type: gpuprim.Type, from: string|gpuprim.Value, offset: integer): any
---@field require fun(name: string): any for a file that is loaded on first use
---@field address fun(buffer: gpuprim.View): number of its first item
---@field nearest fun(word: string, names: string[]): string? what it is a slip for, if any
---Writes the pieces until one is nil. If anything fails, a file that was there stays as it was.
---@field replace_file fun(path: string, next_piece: fun(): string?): (problem: string?)
---Sizes by name, and why the folder cannot serve as a cache. Neither, if there is no such folder.
---@field list_folder fun(path: string): table<string, integer>?, string?
---@field note_home fun() tells where these files are, so that errors name a script's line instead
---`watcher` hears often how many seconds a call has waited for the compiler, and nil when it ends.
---@field watch_compiles fun(watcher: fun(seconds: number?))
---For the prompt alone. While it is on, a Ctrl-C that would have ended the process is only noted.
---@field catch_interrupt fun(is_on: boolean)
---@field was_interrupted fun(): boolean
---For opengl.lua. Gives its `handle`, `device` and `home`.
---@field share_gl fun(name: integer, type: gpuprim.TypeName, n: number): userdata, string, string
---@field map_gl fun(handle: userdata): lightuserdata
---@field unmap_gl fun(handle: userdata)
---@field free_gl fun(handle: userdata)
---@field open_archive fun(path: string): userdata, gpuprim.ArchiveEntry[]
---@field open_entry fun(archive: userdata, index: integer) in place of the one that was open
---@field read_entry fun(archive: userdata, count: number): string shorter only at the end
---@field close_archive fun(archive: userdata)
---For mpi/folds.lua. plugin/prim/partials.h says what they do.
---@field partials fun(x: gpuprim.View, op: any, options: table): gpuprim.View
---@field scan_partial fun(x: gpuprim.View, op: any, options: table): gpuprim.View
---@field reduce_partials fun(partials: gpuprim.View, x: gpuprim.View, ...): gpuprim.View
---@field scan_after fun(partials: gpuprim.View, x: gpuprim.View, ...): gpuprim.View
---@field histogram_over fun(span: gpuprim.View, x: gpuprim.View, options: table): gpuprim.View
---For mpi/nccl.lua. plugin/cuda/nccl_link.h says what they do.
---@field nccl_address fun(): integer?
---@field nccl_id fun(): string
---@field nccl_connect fun(id: string, rank: integer, size: integer): userdata
---@field nccl_exchange fun(link: userdata, ...: lightuserdata)
---Of a file that is there. On Windows, Lua's `io` and `os` do not take UTF-8.
---@field path_for_io fun(path: string): string
---@field is_terminal fun(descriptor: integer): boolean
local internal = getmetatable(core.range(1, 0)).internal

return internal
