// A request as it would be if some of its parameters had another type. Only its shape has a use.
#pragma once

#include "expr/operator.h"
#include "expr/request.h"

typedef struct gp_named_node {
  const gp_node *node;
  gp_mention name;
} gp_named_node;

// Some parameters, of numbers or of buffers of numbers.
typedef struct gp_parameter_list {
  int count;
  gp_named_node at[GP_MAX_PARAMETERS];
} gp_parameter_list;

// Those of the request for which `is_wanted` holds. It lasts as long as the call; NULL on failure.
gp_parameter_list *gp_list_parameters(gp_context *context, const gp_request *request,
                                      bool (*is_wanted)(const gp_node *parameter));

enum { GP_MOST_RETYPED = 3 };

typedef struct gp_retyping {
  gp_request request;
  const gp_type *type;
  int count;
  const gp_named_node *changed[GP_MOST_RETYPED];
} gp_retyping;

// Visits each way to give `count` of those parameters the type, until `visit` gives true. Gives
// whether it did.
bool gp_for_retypings(gp_context *context, const gp_request *request,
                      const gp_parameter_list *parameters, int count, const gp_type *type,
                      bool (*visit)(gp_context *context, const gp_retyping *way, void *closure),
                      void *closure);
// How many at a time are worth trying: with many parameters, the ways for several are too many.
int gp_most_retyped(const gp_parameter_list *parameters);
