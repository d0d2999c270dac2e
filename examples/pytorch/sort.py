"""Has a Lua script sort a PyTorch tensor where it lies, and takes tensors back, through DLPack.

It needs Lua 5.4's shared library, and gpuprim on LUA_PATH and LUA_CPATH.
"""
import ctypes
from ctypes import c_char_p, c_int, c_void_p, py_object

import torch

SCRIPT = b"""
local gp = require "gpuprim"
local x = gp.from_dlpack(...)
return x:sort { out = x }:dlpack(), x:unique():dlpack()
"""
FRESH, USED = b"dltensor_versioned", b"used_dltensor_versioned"


def declare(library, name, result, *parameters):
    return ctypes.PYFUNCTYPE(result, *parameters)((name, library))


lua, python = ctypes.CDLL("liblua5.4.so.0", ctypes.RTLD_GLOBAL), ctypes.pythonapi
new_state = declare(lua, "luaL_newstate", c_void_p)
open_libraries = declare(lua, "luaL_openlibs", None, c_void_p)
load = declare(lua, "luaL_loadstring", c_int, c_void_p, c_char_p)
push_pointer = declare(lua, "lua_pushlightuserdata", None, c_void_p, c_void_p)
pcall = declare(lua, "lua_pcallk", c_int, c_void_p, c_int, c_int, c_int, c_void_p, c_void_p)
to_pointer = declare(lua, "lua_touserdata", c_void_p, c_void_p, c_int)
to_string = declare(lua, "lua_tolstring", c_char_p, c_void_p, c_int, c_void_p)
close = declare(lua, "lua_close", None, c_void_p)
new_capsule = declare(python, "PyCapsule_New", py_object, c_void_p, c_char_p, c_void_p)
capsule_pointer = declare(python, "PyCapsule_GetPointer", c_void_p, py_object, c_char_p)
rename_capsule = declare(python, "PyCapsule_SetName", c_int, py_object, c_char_p)


def run_in_lua(tensor):
    """The tensors that it gives outlive the Lua state."""
    if tensor.is_cuda:
        torch.cuda.synchronize()
    capsule = tensor.__dlpack__(max_version=(1, 0))
    state = new_state()
    open_libraries(state)
    load(state, SCRIPT)
    push_pointer(state, capsule_pointer(capsule, FRESH))
    rename_capsule(capsule, USED)  # gpuprim calls the deleter now
    if pcall(state, 1, 2, 0, None, None):
        raise RuntimeError(to_string(state, -1, None).decode())
    results = [new_capsule(to_pointer(state, index), FRESH, None) for index in (1, 2)]
    close(state)
    return map(torch.from_dlpack, results)


device = "cuda" if torch.cuda.is_available() else "cpu"
keys = torch.randint(-(10**6), 10**6, (10**7,), dtype=torch.int32, device=device)
expected = keys.sort().values
in_order, distinct = run_in_lua(keys)

assert in_order.data_ptr() == keys.data_ptr(), "the tensor was copied"
assert torch.equal(in_order, expected) and torch.equal(distinct, expected.unique())
print(f"Lua sorted {len(keys)} keys in place on {in_order.device}; {len(distinct)} are distinct")
