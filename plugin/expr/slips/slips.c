#include "expr/slips/slips.h"

#include "expr/slips/checks.h"

static void check_operator(gp_context *context, const gp_node *node) {
  if (gp_any_source_mentions(node->op, " define ")) return; // macros can mean anything
  for (int k = 0; k < node->op->source_count; k++) {
    gp_code code = gp_read_code(context, node->op->sources[k]);
    if (gp_failed(context) || code.has_directives) continue;
    if (k == 0) { // once more, as columns and coordinates can now be told from parameters
      code.node = node;
      gp_check_divisions(&code);
    }
    gp_check_chains(&code);
    gp_check_field_indexes(&code, node);
    gp_check_locals(&code, node);
    const bool compares =
        node->constant == GP_BINARY && node->type == &gp_bool && node->operand != &gp_bool;
    if (k == 0 && compares) gp_check_comparison(&code);
  }
}

void gp_check_slips(gp_context *context, const gp_node *node) {
  if (!node || gp_failed(context)) return;
  if (node->op && !node->op->is_translated) check_operator(context, node);
  for (int k = 0; k < node->child_count; k++) gp_check_slips(context, node->children[k]);
}
