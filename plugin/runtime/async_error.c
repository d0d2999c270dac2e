#include "runtime/async_error.h"

#include "runtime/site.h"

#include <stdio.h>
#include <string.h>

// Each message ends in a zero byte. In it, byte 1 stands for the value and byte 2 for the limit.
static void describe_lua_error(const gp_async_error *async_error, char *text, size_t size) {
  enum { LONGEST_NUMBER = 21 };
  const char *from = async_error->messages;
  for (unsigned kind = GP_LUA_ERROR; kind < async_error->kind; kind++) from += strlen(from) + 1;
  size_t used = 0;
  for (; *from && used + LONGEST_NUMBER < size; from++) {
    if (*from == 1 || *from == 2)
      used += (size_t)snprintf(text + used, size - used, "%lld",
                               *from == 1 ? async_error->value : async_error->limit);
    else
      text[used++] = *from;
  }
  text[used] = '\0';
}

void gp_describe_async_error(const gp_async_error *async_error, char *text, size_t size) {
  const long long value = async_error->value, limit = async_error->limit;
  switch (async_error->kind) {
  case GP_BAD_INDEX:
    snprintf(text, size,
             "index %lld is out of range for a parameter of %lld items (source counts from 0)",
             value, limit);
    break;
  case GP_BAD_POSITION:
    snprintf(text, size,
             "position %lld is out of range for %lld items (they count from 1, unless base = 0)",
             value, limit);
    break;
  case GP_BAD_COUNT:
    snprintf(text, size, "count %lld is out of range: it must be from 0 to the bound, %lld", value,
             limit);
    break;
  case GP_BAD_OFFSET:
    snprintf(text, size, "offset %lld is out of range: offsets must be from 0 to the length, %lld",
             value, limit);
    break;
  case GP_FALLING_OFFSET:
    snprintf(text, size, "offset %lld comes after %lld; offsets must not decrease", value, limit);
    break;
  case GP_EMPTY_SEGMENT:
    snprintf(text, size, "segment %lld is empty, so it has no result; give an init", value);
    break;
  case GP_BAD_EDGE:
    snprintf(text, size, "edge %lld is NaN, or below the one before it; edges must not decrease",
             value);
    break;
  case GP_BAD_ORDER:
    snprintf(text, size,
             "less is no strict weak order (use <, not <=), or a merge's input is not sorted");
    break;
  case GP_BAD_DIVISION:
    snprintf(text, size, "integer division by zero, or of the lowest integer by -1");
    break;
  case GP_ZERO_DIVISOR: snprintf(text, size, "integer division by zero"); break;
  case GP_SHORT_OUT:
    snprintf(text, size,
             "the result has %lld items, but out has room for %lld; give a longer out, or give "
             "needed to keep those that fit",
             value, limit);
    break;
  case GP_NARROW_NEEDED:
    snprintf(text, size, "the type of needed cannot hold %lld; use a wider one", value);
    break;
  case GP_BAD_REPEATS:
    snprintf(text, size, "the count %lld is out of range: each must be from 0 to 2^48", value);
    break;
  case GP_BAD_QUANTILE:
    snprintf(text, size, "item %lld of q is out of range: each must be from 0 to 1", value);
    break;
  case GP_ENDLESS_GRAPH_LOOP:
    snprintf(text, size, "a loop did not end within %lld turns; clear its flag, or raise max",
             limit);
    break;
  default: describe_lua_error(async_error, text, size);
  }
}

void gp_describe_origin(const gp_async_error *async_error, char *text, size_t size) {
  const gp_site *site = async_error->site, *call = site->of_call ? site->of_call : site;
  int used = snprintf(text, size, "found ");
  if (site->of_call)
    used += snprintf(text + used, size - (size_t)used, "in the parameter '%s' ", site->name);
  used += snprintf(text + used, size - (size_t)used, "while the work of %.40s ran", call->call);
  if (call->line)
    snprintf(text + used, size - (size_t)used, ", which was queued at %s:%d", call->name,
             call->line);
}
