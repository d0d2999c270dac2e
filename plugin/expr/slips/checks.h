// Each of these fails at the first slip of its kind. `node` is the operator that has the code.
#pragma once

#include "expr/slips/code.h"

// 2 < x < 8
void gp_check_chains(const gp_code *code);
// A `less` or an `equal` that answers as C's qsort wants.
void gp_check_comparison(const gp_code *code);
// x.pos[3], for a field of three.
void gp_check_field_indexes(const gp_code *code, const gp_node *node);
// The same in a local array; and a local that is read, but never set.
void gp_check_locals(const gp_code *code, const gp_node *node);
// Lua's `//`. Gives whether one that it let pass may have hidden the end of a statement.
bool gp_check_divisions(const gp_code *code);
