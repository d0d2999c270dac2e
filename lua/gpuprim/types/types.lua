---@meta
-- Types

---An item type: a number type such as `gp.f32`, or a struct. Calling it makes a typed value.
---@class gpuprim.Type
---@field name string
---@field size integer bytes
---@field align integer bytes
---@field fields gpuprim.Field[]? of a struct
---@overload fun(value: any): gpuprim.Value

---A field of a struct.
---@class gpuprim.Field
---@field [1] string name
---@field [2] gpuprim.TypeName
---@field [3] integer? length of an array
---@field offset? integer bytes from the start of the struct

---A value with a type of its own, as `gp.f32(0.5)` makes. It serves as a parameter of that type.
---@class gpuprim.Value
---@field type gpuprim.Type
---@field value any

---@alias gpuprim.TypeName gpuprim.Type|string

---@class gpuprim: gpuprim.Methods
---@field _VERSION string
---@field bool gpuprim.Type
---@field i8 gpuprim.Type
---@field i16 gpuprim.Type
---@field i32 gpuprim.Type
---@field i64 gpuprim.Type
---@field u8 gpuprim.Type
---@field u16 gpuprim.Type
---@field u32 gpuprim.Type
---@field u64 gpuprim.Type
---@field f16 gpuprim.Type
---@field bf16 gpuprim.Type
---@field f32 gpuprim.Type
---@field f64 gpuprim.Type
local gp = {}

---Declares a struct with C's layout. In Lua its items are tables.
---```lua
---local Body = gp.struct("Body", { { "pos", "f32", 3 }, { "id", "u32" } })
---gp.buffer(Body, { { pos = { 1, 2, 3 }, id = 7 } }):field "id" --> 7
---```
---@param name string what operators call it
---@param fields gpuprim.Field[] each `{ name, type }` or `{ name, type, count }`, in memory order
---@param layout? { size?: integer, align?: integer } to match an engine's own struct
---@return gpuprim.Type
function gp.struct(name, fields, layout) end
