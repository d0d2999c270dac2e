// A piece of operator source, and what one pass of a small lexer learns about it.
#pragma once

#include "base/context.h"
#include "base/digest.h"
#include "common/abi.h"

enum { GP_MAX_SOURCE_BYTES = 256 << 10 };

// An identifier that the source uses, other than as a member.
typedef struct gp_mention {
  const char *name;
  uint32_t length;
  bool is_usable;    // as a parameter's name
  bool is_outermost; // it stands outside all brackets somewhere, as a name that is declared does
  gp_access access;  // if it names a buffer, and the source is the statements of `each`
  bool is_read;      // likewise: it is used other than by assigning to its items
  int calls, cost;   // if it names a function; the latter if that is defined here. See cost.h
} gp_mention;

typedef struct gp_source {
  gp_object object;
  gp_digest identity;
  char *text; // with Unix line ends, and no byte-order mark or tab
  size_t length;
  const char *end_of_code; // after its last token
  gp_mention *mentions;    // sorted
  int mention_count, token_count, cost;
  bool has_code, has_return, has_loop;
  bool may_use_addresses; // or atomics, so items must stay where they lie in memory
  // The first of each, or NULL.
  const char *second_statement, *stray_comma, *comma_in_return, *lua_hint;
} gp_source;

// NULL once the call has failed, as it does if no compiler could make sense of the text.
gp_source *gp_source_new(gp_context *context, const char *text, size_t length);
// Any C++, of which only the text is known: it can be blamed.
gp_source *gp_source_unlexed(gp_context *context, const char *text, size_t length);
const gp_mention *gp_find_mention(const gp_source *source, const char *name, size_t length);
// A line and a column count from 1. Past the end of either is the end.
const char *gp_source_place(const gp_source *source, long line, long column);
// Fails with a compile error that quotes the line of `place`.
void gp_blame(gp_context *context, const gp_source *source, const char *place, const char *problem);
// `hint` may be NULL.
void gp_blame_with_hint(gp_context *context, const gp_source *source, const char *place,
                        const char *problem, const char *hint);
