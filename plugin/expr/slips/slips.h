// Slips in operator source that a compiler takes without a word. They are found in the tokens, so
// every device refuses the same ones. Where tokens cannot tell, the source is let through.
#pragma once

#include "expr/operator.h"

#define GP_FLOOR_DIVISION                                                                          \
  "'//' starts a comment in C++. Divide with '/' (or floor(a / b)), and comment with /* */"
#define GP_FLOOR_DIVISION_HINT "where '//' starts a comment: divide with '/'"

// Fails at a comment that was meant as Lua's division. It may hide a name or a bracket, so this
// comes as the source is read.
void gp_check_floor_divisions(gp_context *context, gp_source *source);
// The rest, in every operator beneath `node`, once their types are known. Takes NULL.
void gp_check_slips(gp_context *context, const gp_node *node);
