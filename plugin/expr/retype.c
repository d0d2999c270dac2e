#include "expr/retype.h"

#include <string.h>

static void add_parameters(gp_parameter_list *list, const gp_node *node,
                           bool (*is_wanted)(const gp_node *parameter)) {
  for (int k = 0; node && k < node->child_count; k++) {
    const gp_node *child = node->children[k];
    bool is_new = node->op && !(child->kind->flags & GP_UNTYPED) && gp_is_number(child->type) &&
                  is_wanted(child) && list->count < GP_MAX_PARAMETERS;
    for (int known = 0; known < list->count; known++) is_new &= list->at[known].node != child;
    if (is_new) list->at[list->count++] = (gp_named_node){child, gp_parameter_name(node->op, k)};
    add_parameters(list, child, is_wanted);
  }
}

gp_parameter_list *gp_list_parameters(gp_context *context, const gp_request *request,
                                      bool (*is_wanted)(const gp_node *parameter)) {
  gp_parameter_list *list = gp_temporary(context, sizeof *list);
  if (!list) return NULL;
  list->count = 0;
  GP_FOR_SLOTS(k, request) { add_parameters(list, gp_node_at(request, k), is_wanted); }
  return list;
}

static bool is_changed(const gp_retyping *way, const gp_node *node) {
  for (int k = 0; k < way->count; k++)
    if (way->changed[k]->node == node) return true;
  return false;
}

// A buffer parameter has the buffer as its first child, which changes with it.
static gp_node *retyped(gp_context *context, const gp_retyping *way, const gp_node *node,
                        bool changes) {
  changes |= is_changed(way, node);
  gp_node **children = gp_temporary(context, (size_t)node->child_count * sizeof(gp_node *));
  bool differs = changes;
  for (int k = 0; children && k < node->child_count; k++) {
    children[k] = retyped(context, way, node->children[k], changes && k == 0);
    differs |= children[k] != node->children[k];
  }
  if (!differs || gp_failed(context)) return (gp_node *)node;
  gp_parts parts = gp_parts_of(node);
  parts.many = children;
  if (changes) parts.type = way->type;
  return gp_node_new(context, node->kind, &parts);
}

typedef struct search {
  const gp_request *request;
  const gp_parameter_list *parameters;
  bool (*visit)(gp_context *context, const gp_retyping *way, void *closure);
  void *closure;
  gp_retyping way;
} search;

static bool choose(gp_context *context, search *self, int chosen, int first) {
  gp_retyping *way = &self->way;
  if (chosen == way->count || chosen == GP_MOST_RETYPED) {
    way->request = *self->request;
    GP_FOR_SLOTS(k, self->request) {
      if (gp_node_at(self->request, k))
        way->request.nodes[k] = retyped(context, way, self->request->nodes[k], false);
    }
    return !gp_failed(context) && self->visit(context, way, self->closure);
  }
  for (int k = first; k < self->parameters->count && !gp_failed(context); k++) {
    way->changed[chosen] = &self->parameters->at[k];
    if (way->changed[chosen]->node->type != way->type && choose(context, self, chosen + 1, k + 1))
      return true;
  }
  return false;
}

bool gp_for_retypings(gp_context *context, const gp_request *request,
                      const gp_parameter_list *parameters, int count, const gp_type *type,
                      bool (*visit)(gp_context *context, const gp_retyping *way, void *closure),
                      void *closure) {
  search self = {request, parameters, visit, closure, {.type = type, .count = count}};
  return choose(context, &self, 0, 0);
}

int gp_most_retyped(const gp_parameter_list *parameters) {
  enum { FEW = 12 }; // which have 298 ways
  return parameters->count <= FEW ? GP_MOST_RETYPED : 1;
}
