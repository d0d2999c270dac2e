#include "expr/operator.h"

#include "expr/helpers.h"
#include "expr/names.h"

#include <string.h>

static const struct {
  const char *name;
  gp_node_kind kind;
  gp_operator op;
} named_operators[] = {
#define NAMED(id, word, kernel_name)                                                               \
  [id] = {word, {.name = (kernel_name), .header = "operators"}, {.named = (id)}}
    NAMED(GP_SUM, "sum", "Sum"), NAMED(GP_PRODUCT, "product", "Product"),
    NAMED(GP_MIN, "min", "Min"), NAMED(GP_MAX, "max", "Max"),
    NAMED(GP_AND, "and", "And"), NAMED(GP_OR, "or", "Or"),
    NAMED(GP_XOR, "xor", "Xor"),
#undef NAMED
};

// Its struct is generated.
static const gp_node_kind source_kind = {.header = "user", .children = {GP_READ_ONLY}};
static const gp_node_kind read_array_kind = {.name = "ArrayParameter",
                                             .header = "user",
                                             .children = {GP_READ_ONLY, GP_READ_ONLY},
                                             .flags = GP_HAS_CONSTANT};
static const gp_node_kind write_array_kind = {.name = "ArrayParameter",
                                              .header = "user",
                                              .children = {GP_WRITTEN, GP_READ_ONLY},
                                              .flags = GP_HAS_CONSTANT};
static const gp_node_kind view_parameter_kind = {
    .name = "ViewParameter", .header = "user", .children = {GP_READ_ONLY, GP_READ_ONLY}};
static const gp_node_kind errors_kind = {
    .name = "LuaErrors", .header = "lua", .words = 1, .flags = GP_UNTYPED | GP_HAS_REPORTER};
static const gp_node_kind convert_kind = {.name = "Convert", .header = "operators"};
static const gp_node_kind member_kind = {
    .name = "Member", .header = "operators", .flags = GP_HAS_CONSTANT};

const gp_operator *gp_named_operator(gp_named named) { return &named_operators[named].op; }

const gp_operator *gp_operator_called(const char *name, size_t length) {
  for (int id = GP_SUM; id <= GP_XOR; id++)
    if (length == strlen(named_operators[id].name) && strcmp(name, named_operators[id].name) == 0)
      return &named_operators[id].op;
  return NULL;
}

static void destroy_operator(gp_context *context, gp_object *object) {
  const gp_operator *op = (gp_operator *)object;
  for (int k = 0; k < op->source_count; k++) gp_release(context, op->sources[k]);
  for (int k = 0; k < op->parameter_count; k++) gp_release(context, op->parameters[k].value);
  for (int k = 0; k < op->type_count; k++) gp_release(context, op->types[k]);
  gp_release(context, op->messages);
}

gp_operator *gp_operator_new(gp_context *context, int sources, int parameters) {
  if (parameters > GP_MAX_PARAMETERS)
    gp_fail(context, GP_ARGUMENT, "the operator has %d parameters; the limit is %d", parameters,
            GP_MAX_PARAMETERS);
  const size_t bytes = (size_t)sources * (sizeof(gp_source *) + sizeof(gp_type *)) +
                       (size_t)parameters * sizeof(gp_parameter);
  gp_operator *op = gp_object_new(context, sizeof *op + bytes, destroy_operator);
  if (!op) return NULL;
  op->sources = (const gp_source **)(op + 1);
  op->types = (const gp_type **)(op->sources + sources);
  op->parameters = (gp_parameter *)(op->types + sources);
  return op;
}

void gp_operator_add_type(gp_operator *op, const gp_type *type) {
  op->types[op->type_count++] = gp_retain(type);
}

void gp_operator_add_source(gp_context *context, gp_operator *op, const gp_source *source) {
  op->sources[op->source_count++] = gp_retain(source);
  size_t bytes = 0;
  for (int k = 0; k < op->source_count; k++) bytes += op->sources[k]->length + (k > 0);
  if (bytes > GP_MAX_SOURCE_BYTES || op->source_count > GP_MAX_PARAMETERS)
    gp_fail(context, GP_ARGUMENT,
            "the limit on operator source is 256 KiB, with up to 255 helpers");
}

void gp_operator_add_parameter(gp_context *context, gp_operator *op, const char *name,
                               size_t length, gp_node *value, bool is_written) {
  const gp_mention *mention = gp_find_mention(op->sources[0], name, length);
  if (!mention || !mention->is_usable) {
    gp_check_name(context, "parameter", name, length);
    gp_fail(context, GP_ARGUMENT,
            "the source never mentions the parameter '%s'. If that is an option, it goes in a "
            "table of its own, after the operator",
            name);
    return;
  }
  int at = op->parameter_count++;
  for (; at > 0 && op->parameters[at - 1].name > mention; at--)
    op->parameters[at] = op->parameters[at - 1];
  op->parameters[at] = (gp_parameter){mention, gp_retain(value), is_written};
}

void gp_operator_finish(gp_operator *op) {
  gp_digest identity =
      gp_mix_words(GP_EMPTY_DIGEST, op->is_translated ? 0 : (uint64_t)op->source_count,
                   (uint64_t)op->parameter_count);
  for (int k = 0; k < op->source_count; k++) identity = gp_mix(identity, op->sources[k]->identity);
  for (int k = 0; k < op->parameter_count; k++)
    identity =
        gp_mix_words(identity, (uint64_t)(op->parameters[k].name - op->sources[0]->mentions), 0);
  for (int k = 0; k < op->type_count; k++) identity = gp_mix(identity, op->types[k]->identity);
  op->identity = identity;
}

gp_mention gp_parameter_name(const gp_operator *op, int parameter) {
  gp_mention name = *op->parameters[parameter].name;
  uint32_t stem = name.length; // the translator adds a number, as in "limit_1"
  while (stem > 0 && gp_is_digit(name.name[stem - 1])) stem--;
  if (op->is_translated && stem > 1 && stem < name.length) name.length = stem - 1;
  return name;
}

void gp_operator_add_messages(gp_context *context, gp_operator *op, const gp_messages *messages) {
  op->messages = gp_retain(messages);
  gp_node *raise = GP_NODE(context, &errors_kind, .words = {(uintptr_t)messages->text});
  gp_operator_add_parameter(context, op, "error", strlen("error"), raise, false);
}

// Refuses source that would compile and surprise.
static void check_source(gp_context *context, const gp_source *source, bool has_result) {
  const char *comma = source->has_return ? source->comma_in_return : source->stray_comma;
  if (!source->has_code) gp_blame(context, source, source->text, "the source is empty");
  if (!has_result) return;
  if (!source->has_return && source->second_statement)
    gp_blame(context, source, source->second_statement,
             "these statements give no result; add a 'return'");
  if (comma)
    gp_blame(context, source, comma,
             "a comma here discards what is before it. Write decimals with a point, and a struct "
             "in { }");
}

static bool has_parameter(const gp_operator *op, const gp_mention *name) {
  for (int k = 0; k < op->parameter_count; k++)
    if (op->parameters[k].name == name) return true;
  return false;
}

static const gp_operator *with_offers(gp_context *context, const gp_operator *op,
                                      const gp_offer *offers) {
  int count = 0;
  while (offers[count].name) count++;
  gp_operator *wider =
      gp_operator_new(context, op->source_count + op->type_count, op->parameter_count + count);
  if (!wider) return NULL;
  wider->is_translated = op->is_translated;
  wider->messages = gp_retain(op->messages);
  for (int k = 0; k < op->source_count; k++) gp_operator_add_source(context, wider, op->sources[k]);
  for (int k = 0; k < op->type_count; k++) gp_operator_add_type(wider, op->types[k]);
  for (const gp_parameter *own = op->parameters; own < op->parameters + op->parameter_count; own++)
    gp_operator_add_parameter(context, wider, own->name->name, own->name->length, own->value,
                              own->is_written);
  for (; offers->name; offers++) {
    const size_t length = strlen(offers->name);
    const gp_mention *name = gp_find_mention(op->sources[0], offers->name, length);
    if (name && !has_parameter(op, name) && !gp_helpers_declare(op, offers->name))
      gp_operator_add_parameter(context, wider, offers->name, length, offers->value, false);
  }
  gp_operator_finish(wider);
  return wider;
}

static void check_parameter_name(gp_context *context, const gp_mention *name, int role,
                                 const gp_type *operand) {
  static const char *const arguments[][5] = {[GP_BINARY] = {"a", "b", "T"},
                                             [GP_UNARY] = {"x", "i", "T"},
                                             [GP_STATEMENTS] = {"i"},
                                             [GP_COLUMNS] = {"i", "T"},
                                             [GP_EMITTING] = {"x", "i", "T", "emit"}};
  bool hides = false;
  for (const char *const *own = arguments[role]; *own; own++)
    hides |= gp_spells(*own, name->name, name->length);
  for (int k = 0; role == GP_COLUMNS && k < operand->field_count; k++)
    hides |= gp_spells(operand->fields[k].name, name->name, name->length);
  if (hides)
    gp_fail(context, GP_ARGUMENT,
            "the parameter '%.*s' would hide the operator's own '%.*s'; rename it",
            (int)name->length, name->name, (int)name->length, name->name);
}

gp_node *gp_bind_with(gp_context *context, const gp_operator *op, int signature,
                      const gp_type *operand, const gp_type *result, const gp_offer *offers) {
  const int strict = signature & GP_STRICT;
  int role = signature & ~GP_STRICT;
  if (op->translate && role == GP_COLUMNS) role = GP_UNARY; // a function gets them as one table
  if (!gp_failed(context) && op->translate)
    op = op->translate(context, op, role | strict, operand, result);
  if (!gp_failed(context) && offers && !op->named) op = with_offers(context, op, offers);
  if (gp_failed(context)) return gp_placeholder();
  role = role == GP_CELLS ? GP_STATEMENTS : role == GP_STENCIL ? GP_UNARY : role;
  signature = role | strict;
  if (op->named) {
    gp_fail(context, GP_ARGUMENT,
            "the operator \"%s\" combines two items, which is not what is wanted here; give "
            "source, such as \"%s\"",
            named_operators[op->named].name, signature == GP_BINARY ? "a < b" : "x > 0");
    return gp_placeholder();
  }
  const bool is_statements = signature == GP_STATEMENTS;
  check_source(context, op->sources[0], !is_statements && role != GP_EMITTING);
  bool knows_accesses = is_statements;
  for (int k = 0; k < op->source_count; k++) knows_accesses &= !op->sources[k]->may_use_addresses;
  gp_node *children[GP_MAX_PARAMETERS];
  for (int k = 0; k < op->parameter_count; k++) {
    const gp_mention *name = op->parameters[k].name;
    check_parameter_name(context, name, role, operand);
    gp_node *value = children[k] = op->parameters[k].value;
    if (value->kind == &view_parameter_kind && op->parameters[k].is_written)
      gp_fail(context, GP_ARGUMENT,
              "the function writes to a view, which it can only read; write to a buffer");
    if (!gp_is_buffer(value)) continue;
    const bool is_written = op->is_translated ? op->parameters[k].is_written
                                              : is_statements && !value->memory->read_only;
    if (is_written && name->is_read) gp_check_launched(context, value->memory);
    const bool is_held = knows_accesses && value->type->size <= GP_LARGEST_HELD_ITEM;
    const bool may_tidy = value->type->has_bools && !value->memory->read_only;
    children[k] =
        GP_NODE(context, is_written ? &write_array_kind : &read_array_kind, .type = value->type,
                .children = {value, gp_length_of(context, value)},
                .constant = (is_held ? name->access : GP_ANYWHERE) |
                            (is_written ? GP_IS_WRITTEN : 0) | (may_tidy ? GP_MAY_TIDY : 0));
  }
  return GP_NODE(context, &source_kind, .type = result, .constant = signature, .op = op,
                 .operand = operand, .many = children, .child_count = op->parameter_count);
}

static gp_node *bind_source(gp_context *context, const gp_operator *op, int signature,
                            const gp_type *operand, const gp_type *result) {
  return gp_bind_with(context, op, signature, operand, result, NULL);
}

gp_node *gp_view_parameter(gp_context *context, gp_node *view) {
  return GP_NODE(context, &view_parameter_kind, .type = view->type,
                 .children = {view, gp_length_of(context, view)});
}

gp_node *gp_combiner(gp_context *context, const gp_operator *op, const gp_type *operand,
                     const gp_type *result, bool strict) {
  if (!op->named)
    return bind_source(context, op, GP_BINARY | (strict ? GP_STRICT : 0), operand, result);
  const bool is_bitwise = op->named >= GP_AND;
  if (!gp_has_arithmetic(operand) || (is_bitwise && gp_component(operand)->kind == GP_FLOAT))
    gp_fail(context, GP_ARGUMENT, "\"%s\" takes %s, not %s%s", named_operators[op->named].name,
            is_bitwise ? "integers" : "numbers", operand->name,
            context->call->mapped_to ? "" : "; give an operator as source");
  return GP_NODE(context, &named_operators[op->named].kind, .type = result);
}

gp_node *gp_comparison(gp_context *context, const gp_operator *op, const gp_type *operand) {
  return bind_source(context, op, GP_BINARY, operand, &gp_bool);
}

gp_node *gp_function(gp_context *context, const gp_operator *op, const gp_type *operand,
                     const gp_type *result, bool strict) {
  return bind_source(context, op, GP_UNARY | (strict ? GP_STRICT : 0), operand, result);
}

gp_node *gp_predicate(gp_context *context, const gp_operator *op, const gp_type *operand) {
  if (op) return bind_source(context, op, GP_UNARY, operand, &gp_bool);
  if (!gp_is_number(operand))
    gp_fail(context, GP_ARGUMENT, "items of type %s are neither true nor false; give a predicate",
            operand->name);
  return gp_conversion(context, &gp_bool);
}

gp_node *gp_statements(gp_context *context, const gp_operator *op) {
  return bind_source(context, op, GP_STATEMENTS, NULL, NULL);
}

gp_node *gp_columns_function(gp_context *context, const gp_operator *op, const gp_type *columns,
                             const gp_type *result, bool strict) {
  for (int k = 0; k < columns->field_count; k++)
    if (gp_is_listed(" i T ", columns->fields[k].name, strlen(columns->fields[k].name)))
      gp_fail(context, GP_ARGUMENT, "the column '%s' would hide the operator's own '%s'; rename it",
              columns->fields[k].name, columns->fields[k].name);
  return bind_source(context, op, GP_COLUMNS | (strict ? GP_STRICT : 0), columns, result);
}

gp_node *gp_emitting(gp_context *context, const gp_operator *op, const gp_type *operand,
                     const gp_type *result, bool strict) {
  if (op->source_count && !gp_find_mention(op->sources[0], "emit", strlen("emit")))
    gp_fail(context, GP_ARGUMENT,
            "the source never calls emit; pass it each result, as in \"emit(x);\"");
  return bind_source(context, op, GP_EMITTING | (strict ? GP_STRICT : 0), operand, result);
}

gp_access gp_access_of(const gp_node *parameter) {
  const bool is_array = parameter->kind == &read_array_kind || parameter->kind == &write_array_kind;
  return is_array ? parameter->constant & GP_ACCESS_BITS : GP_ANYWHERE;
}

bool gp_has_default_struct_type(const gp_node *view) {
  const gp_node *op = view->child_count == 2 && view->readable ? view->children[1] : NULL;
  return op && op->op && op->constant & GP_STRICT && !gp_is_number(view->type) &&
         !strchr(op->op->sources[0]->text, '{');
}

gp_node *gp_conversion(gp_context *context, const gp_type *to) {
  return GP_NODE(context, &convert_kind, .type = to);
}

gp_node *gp_member_at(gp_context *context, const gp_type *type, int64_t offset) {
  return GP_NODE(context, &member_kind, .type = type, .constant = offset);
}
