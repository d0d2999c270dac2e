// Any bytes are either refused with a compile error or give a source whose facts are sound.
#include "expr/source.h"

#undef NDEBUG
#include <assert.h>
#include <string.h>

static bool is_within(const gp_source *source, const char *place) {
  return place >= source->text && place <= source->text + source->length;
}

static void check_facts(gp_context *context, const gp_source *source) {
  assert(strlen(source->text) == source->length && !strpbrk(source->text, "\r\t"));
  assert(is_within(source, source->end_of_code));
  assert(!source->second_statement || is_within(source, source->second_statement));
  assert(!source->stray_comma || *source->stray_comma == ',');
  assert(!source->comma_in_return || (*source->comma_in_return == ',' && source->has_return));
  assert(source->has_return == (gp_find_mention(source, "return", 6) != NULL));
  for (int k = 0; k < source->mention_count; k++) {
    const gp_mention *mention = &source->mentions[k];
    assert(is_within(source, mention->name) && is_within(source, mention->name + mention->length));
    assert(gp_find_mention(source, mention->name, mention->length) == mention);
  }

  // A compiler may name any line and column.
  const uint64_t chance = source->identity.low;
  const char *place = gp_source_place(source, (long)(chance % 8), (long)(chance / 8 % 200));
  assert(is_within(source, place));
  gp_blame(context, source, place, "a problem");
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  gp_context context = {.closed = true}; // so that it recycles no memory behind ASan's back
  gp_call call;
  gp_call_begin(&context, &call, "map");
  const gp_source *source = gp_source_new(&context, (const char *)bytes, size);
  assert(!source == gp_failed(&context));
  if (source) check_facts(&context, source);
  assert(call.error == GP_COMPILE || size > GP_MAX_SOURCE_BYTES);
  gp_call_end(&context);
  return 0;
}
