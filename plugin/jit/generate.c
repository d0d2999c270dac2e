#include "jit/generate.h"

#include "expr/cost.h"
#include "expr/grid.h"
#include "expr/helpers.h"
#include "expr/slips/slips.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

typedef struct generator {
  gp_context *context;
  gp_program *program; // NULL for a module's types
  gp_text includes, body;
  gp_text declared; // an array of the identities that have a name already
  int copies;       // of each operator, that unrolling makes
} generator;

typedef struct spelling {
  char text[48];
} spelling;

// Gives whether this is the first time, and the number by which it is known.
static bool is_new(generator *gen, gp_digest identity, int *number) {
  const gp_digest *known = (const gp_digest *)gen->declared.data;
  const int count = (int)(gen->declared.length / sizeof identity);
  for (*number = 0; *number < count; ++*number)
    if (gp_digest_equal(known[*number], identity)) return false;
  gp_text_append(&gen->declared, &identity, sizeof identity);
  return !gen->declared.failed;
}

static spelling spell(const char *prefix, int number) {
  spelling name;
  snprintf(name.text, sizeof name.text, "%s%d", prefix, number);
  return name;
}

static spelling declare_type(generator *gen, const gp_type *type);
static spelling declare_item(generator *gen, const gp_type *type);

// Padding is unnamed bit-fields, which braces skip when they fill a struct.
static void write_padding(gp_text *out, int64_t bytes) {
  for (int64_t k = 0; k < bytes; k++) gp_text_print(out, "  unsigned char : 8;\n");
}

static void write_bools(gp_text *out, const gp_type *type) {
  gp_text_print(out, "  using gp_has_bools = void;\n"
                     "  template <class gp_V> GP_INLINE void gp_for_bools(gp_V gp_visit) {\n");
  for (const gp_field *field = type->fields; field < type->fields + type->field_count; field++)
    if (field->type->has_bools)
      gp_text_print(out, "    ::gpuprim::for_bools(%s, gp_visit);\n", field->name);
  gp_text_print(out, "  }\n");
}

static void write_struct(generator *gen, const gp_type *type, int number) {
  gp_text *out = &gen->body;
  gp_text_print(out, "namespace gp_struct%d {\nstruct alignas(%d) %s {\n", number, (int)type->align,
                type->name);
  int64_t end = 0;
  for (const gp_field *field = type->fields; field < type->fields + type->field_count; field++) {
    if (field->offset > gp_round_up(end, field->type->align))
      write_padding(out, field->offset - end);
    gp_text_print(out, "  %s %s", declare_type(gen, field->type).text, field->name);
    if (field->count) gp_text_print(out, "[%d]", (int)field->count);
    gp_text_print(out, ";\n");
    end = field->offset + gp_max(field->count, 1) * field->type->size;
  }
  if (type->size > gp_round_up(end, type->align)) write_padding(out, type->size - end);
  if (type->has_bools) write_bools(out, type);
  gp_text_print(out, "  template <class gp_self> GP_INLINE bool gp_equals(const gp_self &gp_other) "
                     "const {\n    bool gp_all = true;\n");
  for (const gp_field *field = type->fields; field < type->fields + type->field_count; field++)
    gp_text_print(out, "    gp_all &= ::gpuprim::equals(%s, gp_other.%s);\n", field->name,
                  field->name);
  gp_text_print(out, "    return gp_all;\n  }\n  template <class gp_self> GP_INLINE int gp_order("
                     "const gp_self &gp_other) const {\n    int gp_sign = 0;\n");
  for (const gp_field *field = type->fields; field < type->fields + type->field_count; field++)
    gp_text_print(out, "    if (!gp_sign) gp_sign = ::gpuprim::order_of(%s, gp_other.%s);\n",
                  field->name, field->name);
  gp_text_print(out, "    return gp_sign;\n  }\n};\n}\nusing gp_type%d = gp_struct%d::%s;\n",
                number, number, type->name);
}

static spelling declare_type(generator *gen, const gp_type *type) {
  spelling name;
  if (gp_is_number(type)) {
    snprintf(name.text, sizeof name.text, "%s%s",
             type == &gp_bool ? "" : "::gpuprim::", type->name);
    return name;
  }
  if (type->component) {
    snprintf(name.text, sizeof name.text, "::gpuprim::Vector<::gpuprim::%s, %d>",
             type->component->name, type->field_count);
    return name;
  }
  int number = 0;
  if (is_new(gen, type->identity, &number)) {
    for (int k = 0; k < type->field_count; k++) declare_type(gen, type->fields[k].type);
    if (type->kind == GP_STRUCT)
      write_struct(gen, type, number);
    else
      gp_text_print(&gen->body, "using gp_type%d = gpuprim::Pair<%s, %s>;\n", number,
                    declare_item(gen, type->fields[0].type).text,
                    declare_item(gen, type->fields[1].type).text);
    gp_text_print(&gen->body, "static_assert(sizeof(gp_type%d) == %d);\n", number, (int)type->size);
  }
  return spell("gp_type", number);
}

// Makes a struct, and those inside it, known by name. Of two with one name, the first has it.
static void expose_struct(generator *gen, const gp_type *type, gp_text *exposed) {
  if (!type || type->kind != GP_STRUCT) return;
  if (type->component && gen->program) return; // operators know them, and a helper may hide them
  const gp_type *const *earlier = (const gp_type **)exposed->data;
  for (size_t k = 0; k < exposed->length / sizeof(gp_type *); k++)
    if (strcmp(earlier[k]->name, type->name) == 0) return;
  gp_text_append(exposed, &type, sizeof(gp_type *));
  if (exposed->failed) return;
  gp_text_print(&gen->body, "using %s = %s;\n", type->name, declare_type(gen, type).text);
  for (int k = 0; k < type->field_count; k++) expose_struct(gen, type->fields[k].type, exposed);
}

static void include(generator *gen, const char *header) {
  char line[64];
  snprintf(line, sizeof line, "#include <gpuprim/common/%s.hpp>\n", header);
  if (!strstr(gp_text_string(&gen->includes), line)) gp_text_print(&gen->includes, "%s", line);
}

// Each byte of padding is a value to the compiler, too.
static int64_t count_values(const gp_type *type) {
  int64_t values = gp_is_number(type) ? 1 : type->size;
  for (const gp_field *field = type->fields; field < type->fields + type->field_count; field++)
    values += gp_max(field->count, 1) * (count_values(field->type) - field->type->size);
  return values;
}

static bool is_opaque(const gp_type *type) {
  return type->kind == GP_STRUCT && type->size > 128 && count_values(type) > 64;
}

// The type as algorithms hold it.
static spelling declare_item(generator *gen, const gp_type *type) {
  const spelling plain = declare_type(gen, type);
  if (!is_opaque(type)) return plain;
  include(gen, "opaque");
  spelling name;
  snprintf(name.text, sizeof name.text, "::gpuprim::Opaque<%.20s>", plain.text);
  return name;
}

static void write_source(generator *gen, const gp_source *source) {
  const int number = (int)(gen->program->sources.length / sizeof(gp_source *));
  gp_text_append(&gen->program->sources, &source, sizeof(gp_source *));
  gp_text_print(&gen->body, "#line 1 \"gp-source-%d\"\n%s\n#line 1 \"gp-after-%d\"\n", number,
                source->text, number);
}

static spelling declare_node(generator *gen, const gp_node *node);

typedef struct formals {
  char text[128];
} formals;

static formals spell_formals(const char *type, bool is_binary, bool is_const, bool by_reference) {
  const char *const before = is_const ? "const " : "", *const after = by_reference ? " &" : " ";
  formals list;
  if (is_binary)
    snprintf(list.text, sizeof list.text, "%s%s%sa, %s%s%sb", before, type, after, before, type,
             after);
  else
    snprintf(list.text, sizeof list.text, "%s%s%sx, %s::gpuprim::i64 i", before, type, after,
             before);
  return list;
}

// It works on copies, or the compiler would have each caller pass the operands value by value.
static void write_opaque_call(generator *gen, const gp_node *node, bool is_binary) {
  gp_text_print(&gen->body,
                "  using gp_item = %s;\n"
                "  GP_OUTLINE %s operator()(%s) const {\n    %s\n  }\n",
                is_opaque(node->operand) ? declare_item(gen, node->operand).text : "T",
                declare_item(gen, node->type).text,
                spell_formals("gp_item", is_binary, true, true).text,
                is_binary ? "gp_item gp_a = a, gp_b = b; return gp_unwrapped(gp_a, gp_b);"
                          : "gp_item gp_x = x; return gp_unwrapped(gp_x, i);");
}

static void write_parameter(gp_text *out, const gp_node *node, int k) {
  const gp_mention *name = node->op->parameters[k].name;
  gp_text_print(out, "::gpuprim::Passed<decltype(gp_parameter%d.get())> %.*s", k, (int)name->length,
                name->name);
}

// Statements take their parameters as arguments, so that `each` can pass others in their place.
static void write_statements_call(gp_text *out, const gp_node *node) {
  gp_text_print(out, "  template <class V> GP_INLINE bool gp_with_parameters(V gp_visit) const {\n"
                     "    return gp_visit(");
  for (int k = 0; k < node->child_count; k++)
    gp_text_print(out, "%sgp_parameter%d", k ? ", " : "", k);
  gp_text_print(out, ");\n  }\n  GP_INLINE void operator()(::gpuprim::i64 i) const { gp_run(i");
  for (int k = 0; k < node->child_count; k++)
    gp_text_print(out, ", ::gpuprim::value_at(gp_parameter%d, i, 0)", k);
  gp_text_print(out, "); }\n  GP_INLINE void gp_run(const ::gpuprim::i64 i");
  for (int k = 0; k < node->child_count; k++) {
    gp_text_print(out, ",\n    ");
    write_parameter(out, node, k);
  }
  gp_text_print(out, ") const {\n");
}

static int role_of(const gp_node *node) { return (int)node->constant & ~GP_STRICT; }

static void write_parameters(gp_text *out, const gp_node *node, const char *index) {
  for (int k = 0; k < node->child_count; k++) {
    gp_text_print(out, "    ");
    write_parameter(out, node, k);
    gp_text_print(out, " = ::gpuprim::value_at(gp_parameter%d, %s, 0);\n", k, index);
  }
}

static void write_emitting_call(generator *gen, const gp_node *node) {
  gp_text_print(
      &gen->body,
      "  using T = ::gpuprim::Arithmetic<%s>;\n  using gp_result = %s;\n"
      "  static constexpr bool gp_is_strict = %d;\n  template <class gp_E> GP_INLINE void "
      "operator()(T &x, const ::gpuprim::i64 i, const gp_E &emit) const {\n",
      declare_type(gen, node->operand).text, declare_item(gen, node->type).text,
      node->constant & GP_STRICT && !node->op->is_translated);
  write_parameters(&gen->body, node, "i");
}

// Source must not see the columns' struct as x, nor its type as T, so it gets a function of its
// own.
static void write_columns_call(generator *gen, const gp_node *node, const char *result) {
  gp_text *out = &gen->body;
  const gp_type *columns = node->operand, *common = gp_common_field_type(columns);
  gp_text_print(out,
                "    return gp_by_name(x, i);\n  }\n"
                "  GP_INLINE %s gp_by_name(const T &gp_columns, const ::gpuprim::i64 i) const {\n"
                "    using T = ::gpuprim::Arithmetic<%s>;\n",
                result, declare_type(gen, common ? common : node->type).text);
  for (int k = 0; k < columns->field_count; k++) {
    const char *name = columns->fields[k].name;
    if (!gp_find_mention(node->op->sources[0], name, strlen(name))) continue;
    if (columns->fields[k].count)
      gp_text_print(out, "    const auto &%s = gp_columns.%s;\n", name, name);
    else
      gp_text_print(out, "    %s::gpuprim::Arithmetic<%s> %s = gp_columns.%s;\n",
                    node->op->sources[0]->has_return ? "" : "const ",
                    declare_type(gen, columns->fields[k].type).text, name, name);
  }
}

// Lets a kernel walk a stencil's grid by rows. Gives whether any parameter has that grid.
static bool write_grid(gp_text *out, const gp_node *node) {
  for (int k = 0; k < node->child_count; k++) {
    if (!gp_is_neighbours(node->children[k]) && !gp_is_coordinate(node->children[k])) continue;
    gp_text_print(out, "  GP_INLINE const auto &gp_grid() const { return gp_parameter%d.grid; }\n",
                  k);
    return true;
  }
  return false;
}

static void write_call(generator *gen, const gp_node *node) {
  gp_text *out = &gen->body;
  // A body may change its operands. In an expression, "x = 5" is a slip.
  const bool is_body = node->op->sources[0]->has_return, is_binary = role_of(node) == GP_BINARY;
  const char *const constness = is_body ? "" : "const ";
  const spelling result = declare_type(gen, node->type);
  formals own = spell_formals("T", is_binary, !is_body, is_opaque(node->operand));
  gp_text_print(out, "  using T = ::gpuprim::Arithmetic<%s>;\n",
                declare_type(gen, node->operand).text);
  const bool is_wrapped = is_opaque(node->operand) || is_opaque(node->type);
  if (is_wrapped) write_opaque_call(gen, node, is_binary);
  const bool is_called = !is_wrapped && gp_is_heavy(node->op, gen->copies);
  // Walking by rows takes two copies of the operator, so only a light one does.
  const bool takes_cell = !is_wrapped && !gp_is_heavy(node->op, INT_MAX) && write_grid(out, node);
  if (takes_cell)
    snprintf(own.text, sizeof own.text, "%sT x, const ::gpuprim::Cell gp_cell", constness);
  const char *const inlined = takes_cell ? "GP_ALWAYS_INLINE" : "GP_INLINE";
  const char *const names = is_binary ? "a, b" : takes_cell ? "x, gp_cell" : "x, i";
  gp_text_print(out, "  %s %s %s(%s) const {\n", is_called ? "GP_OUTLINE" : inlined, result.text,
                is_wrapped ? "gp_unwrapped" : "operator()", own.text);
  const bool converts = gp_is_number(node->type) && !node->op->is_translated;
  char returned[sizeof result.text + 32];
  snprintf(returned, sizeof returned, "::gpuprim::Returned<%s, %d>", result.text,
           node->constant & GP_STRICT ? 1 : 0);
  if (converts)
    gp_text_print(out, "    return gp_result(%s).value;\n  }\n  %s %s gp_result(%s) const {\n",
                  names, inlined, returned, own.text);
  if (role_of(node) == GP_COLUMNS) write_columns_call(gen, node, converts ? returned : result.text);
  if (takes_cell) gp_text_print(out, "    %s::gpuprim::i64 i = gp_cell;\n", constness);
  write_parameters(out, node, is_binary ? "0" : takes_cell ? "gp_cell" : "i");
}

static void write_fallbacks(generator *gen, const gp_operator *op) {
  const char *names[GP_MAX_OVERLOADED_NAMES];
  int lengths[GP_MAX_OVERLOADED_NAMES];
  const int count = gp_overloaded_names(gen->context, op, names, lengths);
  if (count) include(gen, "fallback");
  for (int k = 0; k < count; k++)
    gp_text_print(&gen->body, "GP_FALL_BACK(%.*s)\n", lengths[k], names[k]);
}

// Declares the functions and structs that a script's own source may name.
static void expose_names(generator *gen, const gp_node *node) {
  for (int k = 0; k < node->op->source_count; k++)
    if (strchr(node->op->sources[k]->text, '(')) include(gen, "vector_functions");
  gp_text exposed = {0};
  for (int k = 0; k < node->op->type_count; k++) expose_struct(gen, node->op->types[k], &exposed);
  expose_struct(gen, node->operand, &exposed);
  expose_struct(gen, node->type, &exposed);
  for (int k = 0; k < node->child_count; k++) expose_struct(gen, node->children[k]->type, &exposed);
  gen->body.failed |= exposed.failed;
  gp_text_free(&exposed);
  write_fallbacks(gen, node->op);
}

static void write_operator(generator *gen, const gp_node *node, int number) {
  gp_text *out = &gen->body;
  const gp_operator *op = node->op;
  gp_text_print(out, "namespace gp_user::gp_scope%d {\n", number);
  if (op->is_translated)
    include(gen, "lua");
  else
    expose_names(gen, node);
  for (int k = 1; k < op->source_count; k++) write_source(gen, op->sources[k]);

  gp_text_print(out, "struct alignas(8) gp_operator {\n");
  for (int k = 0; k < node->child_count; k++)
    gp_text_print(out, "  %s gp_parameter%d;\n", declare_node(gen, node->children[k]).text, k);
  if (node->constant == GP_STATEMENTS)
    write_statements_call(out, node);
  else if (role_of(node) == GP_EMITTING)
    write_emitting_call(gen, node);
  else
    write_call(gen, node);
  const bool is_expression =
      role_of(node) != GP_STATEMENTS && role_of(node) != GP_EMITTING && !op->sources[0]->has_return;
  gp_text_print(out, is_expression ? "    { return\n" : "    {\n");
  write_source(gen, op->sources[0]);
  gp_text_print(out, "    ; }\n  }\n};\n}\nusing gp_node%d = gp_user::gp_scope%d::gp_operator;\n",
                number, number);
}

static void write_template(generator *gen, const gp_node *node, int number) {
  gp_text *out = &gen->body;
  gp_text_print(out, "using gp_node%d = gpuprim::%s", number, node->kind->name);
  if (!(node->kind->flags & GP_UNTYPED)) {
    gp_text_print(out, "<%s", declare_item(gen, node->type).text);
    for (int k = 0; k < node->child_count; k++)
      gp_text_print(out, ", %s", declare_node(gen, node->children[k]).text);
    if (node->kind->flags & GP_HAS_CONSTANT) gp_text_print(out, ", %d", (int)node->constant);
    gp_text_print(out, ">");
  }
  gp_text_print(out, ";\n");
}

// Once something is declared, declaring it again only gives its name.
static spelling declare_node(generator *gen, const gp_node *node) {
  int number = 0;
  if (is_new(gen, node->shape, &number)) {
    include(gen, node->kind->header);
    declare_type(gen, node->type);
    if (node->operand) declare_type(gen, node->operand);
    for (int k = 0; node->op && k < node->op->type_count; k++)
      declare_type(gen, node->op->types[k]);
    for (int k = 0; k < node->child_count; k++) declare_node(gen, node->children[k]);
    if (node->op)
      write_operator(gen, node, number);
    else
      write_template(gen, node, number);
  }
  return spell("gp_node", number);
}

static void write_request(generator *gen, const gp_request *request) {
  GP_FOR_SLOTS(k, request) {
    if (gp_node_at(request, k)) declare_node(gen, gp_node_at(request, k));
  }

  gp_text *out = &gen->body;
  gp_text_print(out, "struct gp_request {\n  gpuprim::Length length;\n  long long aligned;\n");
  GP_FOR_SLOTS(k, request) {
    const gp_slot slot = gp_slot_at(request, k);
    const gp_node *node = gp_node_at(request, k);
    if (node) gp_text_print(out, "  %s %s;\n", declare_node(gen, node).text, slot.name);
    if (slot.kind == GP_SLOT_NUMBER) gp_text_print(out, "  long long %s;\n", slot.name);
    if (slot.kind == GP_SLOT_CONSTANT)
      gp_text_print(out, "  static constexpr int %s = %d;\n", slot.name, (int)request->numbers[k]);
  }
  gp_text_print(out, "};\nstatic_assert(sizeof(gp_request) == %lld);\n",
                (long long)gp_request_bytes(request));
}

void gp_generate(gp_context *context, const gp_request *request, const gp_target *target,
                 const gp_variant *variant, gp_program *program) {
  GP_FOR_SLOTS(k, request) { gp_check_slips(context, gp_node_at(request, k)); }
  generator gen = {.context = context, .program = program, .copies = variant->items_per_thread};
  include(&gen, "vectors");
  write_request(&gen, request);
  gp_text_print(&program->text, "%s#include <gpuprim/%s>\n%s%s", target->compiler->prologue,
                variant->header, gp_text_string(&gen.includes), gp_text_string(&gen.body));
  target->compiler->write_entry(&program->text, variant, gp_request_bytes(request));

  program->text.failed |=
      gen.includes.failed || gen.body.failed || gen.declared.failed || program->sources.failed;
  gp_check_text(context, &program->text);
  gp_text_free(&gen.includes);
  gp_text_free(&gen.body);
  gp_text_free(&gen.declared);
}

void gp_declare_types(gp_text *out, const gp_type *const *types, int count) {
  generator gen = {0};
  gp_text exposed = {0};
  for (int k = 0; k < count; k++) expose_struct(&gen, types[k], &exposed);
  gp_text_print(out, "%s", gp_text_string(&gen.body));
  out->failed |= gen.body.failed || gen.declared.failed || exposed.failed;
  gp_text_free(&gen.body);
  gp_text_free(&gen.declared);
  gp_text_free(&exposed);
}

void gp_program_free(gp_program *program) {
  gp_text_free(&program->text);
  gp_text_free(&program->sources);
}
