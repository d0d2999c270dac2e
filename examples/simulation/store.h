// Where the engine keeps the particles that scripts work on: cpu.c and gpu.c are two such places.
#pragma once

#include <gpuprim.h>

// Gives memory for the engine's array `items`: that array itself, or a copy on a GPU.
gpuprim_buffer store_open(struct lua_State *L, void *items, size_t bytes);
// Before and after a script's turn.
void store_send(const gpuprim_buffer *store, const void *items, size_t bytes);
void store_fetch(const gpuprim_buffer *store, void *items, size_t bytes);
// After lua_close.
void store_close(void);

// Ends the program with the message on the stack, unless `status` is 0.
void must(struct lua_State *L, int status);
