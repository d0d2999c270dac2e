#include "prim/key_words.h"

static const gp_node_kind append_key_kind = {
    .name = "AppendKey", .header = "operators", .words = 1};

typedef struct packing {
  gp_context *context;
  gp_key_words words;
  int64_t bytes; // in the last word
} packing;

static void pack_number(packing *pack, gp_node *number, bool is_reversed) {
  gp_context *context = pack->context;
  const int64_t size = number->type->size;
  if (pack->words.count == 0 || pack->bytes + size > 8) {
    gp_node *zeros = gp_constant(context, &gp_u32, NULL, number->length);
    pack->words.views[pack->words.count++] = gp_with_count(context, zeros, number->count);
    pack->bytes = 0;
  }
  pack->bytes += size;
  gp_node **word = &pack->words.views[pack->words.count - 1];
  gp_node *append = GP_NODE(context, &append_key_kind, .type = pack->bytes > 4 ? &gp_u64 : &gp_u32,
                            .words = {is_reversed ? UINT64_MAX >> (64 - 8 * size) : 0});
  *word = gp_map(context, gp_zip_pair(context, *word, number), append);
}

static gp_node *element_of(gp_context *context, gp_node *view, int field, int64_t index) {
  const gp_field *found = &view->type->fields[field];
  return gp_member(context, view, found->type, found->offset + index * found->type->size);
}

static void pack_fields(packing *pack, gp_node *view, bool is_reversed) {
  if (gp_failed(pack->context)) return;
  if (gp_is_number(view->type)) pack_number(pack, view, is_reversed);
  for (int field = 0; field < view->type->field_count; field++)
    for (int64_t k = 0; k < gp_max(view->type->fields[field].count, 1); k++)
      pack_fields(pack, element_of(pack->context, view, field, k), is_reversed);
}

gp_key_words gp_pack_keys(gp_context *context, gp_node *keys, const gp_options *options) {
  // Two neighbouring words hold over eight bytes.
  const size_t most = (size_t)keys->type->size / 4 + 1;
  packing pack = {.context = context,
                  .words.views = gp_temporary(context, most * sizeof(gp_node *))};
  int column = 0;
  for (; column + 1 < options->by_columns && !gp_failed(context); column++) {
    pack_fields(&pack, element_of(context, keys, 0, 0), options->reversed >> column & 1);
    keys = element_of(context, keys, 1, 0);
  }
  pack_fields(&pack, keys, options->reversed >> column & 1);
  return gp_failed(context) ? (gp_key_words){0} : pack.words;
}
