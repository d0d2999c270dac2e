#include "expr/slips/checks.h"

#include <stdio.h>

// Whether `for (int k = 1; k <= 3; k++)` ends at `close`, with the name at `counter` for k.
static bool counts_up_to(const gp_code *code, int close, int counter, long *last) {
  enum { WORDS = 10 }; // from the first k
  const int k = close - WORDS;
  long first = 0;
  return k > 0 && gp_same_word(code, k, counter) && gp_word_in(code, k + 1, " = ") &&
         gp_read_integer(code, k + 2, &first) && gp_word_in(code, k + 3, " ; ") &&
         gp_same_word(code, k + 4, counter) && gp_word_in(code, k + 5, " <= ") &&
         gp_read_integer(code, k + 6, last) && first <= *last && gp_word_in(code, k + 7, " ; ") &&
         (gp_word_in(code, k + 8, " ++ ") || gp_word_in(code, k + 9, " ++ ")) &&
         (gp_same_word(code, k + 8, counter) || gp_same_word(code, k + 9, counter));
}

// Whether the brackets at `open` hold the counter of such a loop, and every turn gets to them.
static bool counted_index(const gp_code *code, int open, long *last) {
  enum { LONGEST_BODY = 256 };
  const int counter = open + 1;
  if (code->words[open].partner != open + 2) return false;
  int body = open;
  while (!gp_word_in(code, body - 1, " ) ") || !counts_up_to(code, body - 1, counter, last))
    if (--body <= 0 || body < open - LONGEST_BODY) return false;
  const int end =
      gp_word_in(code, body, " { ") ? code->words[body].partner : gp_end_of_statement(code, body);
  for (int k = body; k < end; k++)
    if (gp_word_in(code, k, " if ? && || and or for while switch break continue return goto ") ||
        (gp_same_word(code, k, counter) && gp_is_changed(code, k)))
      return false;
  return open < end;
}

// The array's name is at `place`. The address just past the end is sound.
static void check_index(const gp_code *code, int place, long elements) {
  long index = 0;
  const gp_word *name = &code->words[place];
  if (elements > 0 && gp_word_in(code, place + 1, " [ ") &&
      (gp_constant_index(code, place + 1, &index) || counted_index(code, place + 1, &index)) &&
      (index < 0 || index > elements || (index == elements && !gp_is_address_taken(code, place))))
    gp_blame_word(
        code, place + 2,
        "index %ld is out of range for '%.*s'; source counts its %ld elements from 0 to %ld", index,
        name->length, name->start, elements, elements - 1);
}

// Source that looks at its types may be written for several, with branches that do not run.
static bool is_generic(const gp_code *code) {
  return gp_mentions_any(code->source, " sizeof template ");
}

// The most that any field of this name has, in a struct or those inside it.
static long most_elements(const gp_type *type, const gp_word *name) {
  long most = 0;
  for (int k = 0; type && k < type->field_count; k++) {
    if (gp_is_named(name, type->fields[k].name)) most = gp_max(most, type->fields[k].count);
    most = gp_max(most, most_elements(type->fields[k].type, name));
  }
  return most;
}

// A struct that source declares may have a member of the same name, as a buffer has `data`.
static bool may_be_other_member(const gp_code *code, int place, const gp_node *node) {
  const gp_word *name = &code->words[place];
  bool is_declared = false;
  for (int k = 0; k < node->op->source_count; k++)
    is_declared |= gp_find_mention(node->op->sources[k], name->start, (size_t)name->length) != NULL;
  return (is_declared && gp_any_source_mentions(node->op, " struct class union ")) ||
         (gp_is_named(name, "data") && node->child_count > 0);
}

void gp_check_field_indexes(const gp_code *code, const gp_node *node) {
  if (is_generic(code)) return;
  for (int k = 0; k < code->count; k++) {
    if (!gp_word_in(code, k - 1, " . -> ") || !gp_word_in(code, k + 1, " [ ") ||
        may_be_other_member(code, k, node))
      continue;
    const gp_word *name = &code->words[k];
    long most = gp_max(most_elements(node->operand, name), most_elements(node->type, name));
    for (int child = 0; child < node->child_count; child++)
      most = gp_max(most, most_elements(node->children[child]->type, name));
    for (int type = 0; type < node->op->type_count; type++)
      most = gp_max(most, most_elements(node->op->types[type], name));
    check_index(code, k, most);
  }
}

static const char numbers[] =
    " bool char short int long signed unsigned float double f16 bf16 f32 f64 i8 i16 i32 i64 u8 u16"
    " u32 u64 size_t int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t ";

typedef struct local {
  const gp_code *code;
  const gp_type *type; // NULL if it is an array, or not known
  int name, end;       // the places of its declaration, and of the end of its block
  bool is_scalar;      // so that it cannot decay to a pointer
  bool has_rows;       // which can
  bool may_escape;     // through a reference, where it stands alone as an argument or a value
} local;

static bool is_use(const local *variable, int place) {
  return gp_same_word(variable->code, place, variable->name) &&
         !gp_word_in(variable->code, place - 1, " . -> :: ");
}

// Whether an assignment's value, which starts at `first`, surely reads the variable.
static bool value_reads(const local *variable, int first) {
  const gp_code *code = variable->code;
  int end = first;
  while (!gp_word_in(code, end, " ; , ) ] } ")) end = code->words[end].partner + 1;
  bool reads = false;
  for (int k = first; k < end; k++) {
    if (gp_word_in(code, k, " ? && || and or ")) return false;
    reads |= is_use(variable, k);
  }
  return reads;
}

// Whether the variable at `place`, with the members that follow it, is one number or vector.
static bool ends_in_value(const local *variable, int place) {
  const gp_code *code = variable->code;
  const gp_type *type = variable->type;
  for (place++; type && gp_word_in(code, place, " . ");) {
    if (gp_is_number(type)) return false;
    const gp_field *field = type->fields, *end = field + type->field_count;
    while (field != end && !gp_is_named(&code->words[place + 1], field->name)) field++;
    place += 2;
    if (field == end || (field->count > 0) != gp_word_in(code, place, " [ ")) return false;
    if (field->count) place = code->words[place].partner + 1;
    type = field->type;
  }
  return type && gp_has_arithmetic(type) && !gp_word_in(code, place, " [ ");
}

// Anything but a plain read may.
static bool may_set(const local *variable, int place) {
  const gp_code *code = variable->code;
  int after = place + 1;
  while (gp_word_in(code, after, " [ . "))
    after = gp_word_in(code, after, " . ") ? after + 2 : code->words[after].partner + 1;
  if (gp_word_in(code, after, " = ")) return !value_reads(variable, after + 1);
  if (gp_word_in(code, after, " ( { -> ") || gp_is_address_taken(code, place)) return true;
  if (gp_word_in(code, place - 1, " return else ")) return false;
  if (code->words[place - 1].kind == GP_TOKEN_NAME) return true; // another declaration, or sizeof
  if (gp_word_in(code, place - 2, " sizeof decltype void ")) return true;
  const bool is_value = variable->is_scalar || ends_in_value(variable, place);
  const bool is_number = is_value || (gp_word_in(code, after - 1, " ] ") && !variable->has_rows);
  if (!is_number && (gp_word_in(code, after, " + - ") || gp_word_in(code, place - 1, " + * ")))
    return true;
  const bool stands_alone =
      gp_word_in(code, place - 1, " ( ) { , = ? : ") && gp_word_in(code, after, " ) } , ; : ");
  if (!stands_alone) return false;
  while (gp_word_in(code, after, " ) ")) after++;
  return !is_value || variable->may_escape || gp_word_in(code, after, " = : . ");
}

static void check_is_set(const local *variable) {
  const gp_code *code = variable->code;
  int first_read = 0;
  for (int k = variable->name + 1; k < variable->end; k++) {
    if (!is_use(variable, k)) continue;
    if (may_set(variable, k)) return;
    if (!first_read) first_read = k;
  }
  const gp_word *name = &code->words[variable->name];
  if (first_read)
    gp_blame_word(code, first_read,
                  "'%.*s' is used before it is ever set, so it holds garbage; give it a value "
                  "where it is declared, as in '= %s'",
                  name->length, name->start, variable->is_scalar ? "0" : "{}");
}

// It stops at what may declare another array of that name.
static void check_local_indexes(const local *variable, long elements) {
  const gp_code *code = variable->code;
  for (int k = variable->name + 1; k < variable->end; k++) {
    if (!is_use(variable, k)) continue;
    if (code->words[k - 1].kind == GP_TOKEN_NAME && !gp_word_in(code, k - 1, " return else "))
      return;
    if (gp_word_in(code, k - 1, " , ") || gp_word_in(code, k + 1, " = : ")) return;
    if (gp_word_in(code, k - 1, " * ") &&
        (gp_word_in(code, k - 2, numbers) || gp_word_in(code, k - 2, " T ")))
      return;
    check_index(code, k, elements);
  }
}

static bool is_struct_named(const gp_type *type, const gp_word *name) {
  return type && type->kind == GP_STRUCT && gp_is_named(name, type->name);
}

static const gp_type *struct_within(const gp_type *type, const gp_word *name) {
  const gp_type *found = is_struct_named(type, name) ? type : NULL;
  for (int k = 0; type && !found && k < type->field_count; k++)
    found = struct_within(type->fields[k].type, name);
  return found;
}

// The vector, or the script's struct, of that name; else NULL. None of those sets its own fields.
static const gp_type *known_struct(const gp_node *node, const gp_word *name) {
  if (name->kind != GP_TOKEN_NAME || name[1].kind != GP_TOKEN_NAME) return NULL;
  if (is_struct_named(node->operand, name)) return node->operand;
  if (is_struct_named(node->type, name)) return node->type;
  // Source may have given the name to a type that does.
  if (gp_any_source_mentions(node->op, " struct class union typename typedef using ")) return NULL;
  char text[sizeof "f32x3"];
  snprintf(text, sizeof text, "%.*s", name->length, name->start);
  const gp_type *found = struct_within(gp_type_named(text), name);
  if (!found) found = struct_within(node->operand, name);
  if (!found) found = struct_within(node->type, name);
  for (int k = 0; !found && k < node->child_count; k++)
    found = struct_within(node->children[k]->type, name);
  for (int k = 0; !found && k < node->op->type_count; k++)
    found = struct_within(node->op->types[k], name);
  return found;
}

// What `T` stands for, or NULL.
static const gp_type *item_type(const gp_node *node) {
  const bool has_columns = (node->constant & ~GP_STRICT) == GP_COLUMNS;
  return has_columns ? gp_common_field_type(node->operand) : node->operand;
}

// Any '&' may, but for an '&&' that plainly joins conditions.
static bool may_take_references(const gp_code *code) {
  for (int k = 0; k < code->count; k++) {
    const bool joins = gp_word_in(code, k, " && ") && k + 2 <= code->count &&
                       gp_word_in(code, k + 2, " < > <= >= == != ");
    if (*code->words[k].start == '&' && !joins) return true;
  }
  return code->has_directives && strchr(code->source->text, '&');
}

// Checks the names that a statement declares, if it is a plain declaration. Gives how many.
static int check_declaration(const gp_code *code, const gp_node *node, int first,
                             int end_of_block) {
  const bool is_constant = gp_word_in(code, first, " const constexpr ");
  int k = first + is_constant;
  const gp_word *type = &code->words[k];
  const bool is_item = code->source == node->op->sources[0] && gp_is_named(type, "T");
  const gp_type *known = is_item ? item_type(node) : known_struct(node, type);
  const bool is_number = gp_word_in(code, k, numbers) || (known && gp_is_number(known));
  if (!is_number && !known) return 0;
  while (gp_word_in(code, k + 1, numbers)) k++;

  int count = 0;
  while (code->words[++k].kind == GP_TOKEN_NAME) {
    local variable = {.code = code, .name = k++, .end = end_of_block, .is_scalar = is_number};
    if (!gp_word_in(code, k, " [ ")) variable.type = known;
    variable.has_rows =
        gp_word_in(code, k, " [ ") && gp_word_in(code, code->words[k].partner + 1, " [ ");
    variable.may_escape = node->op->source_count > 1 || may_take_references(code) ||
                          gp_mentions_any(code->source, " asm __asm__ ");
    long elements = 0;
    if (gp_constant_index(code, k, &elements) && !is_generic(code))
      check_local_indexes(&variable, elements);
    for (; gp_word_in(code, k, " [ "); k = code->words[k].partner + 1) variable.is_scalar = false;
    if (gp_word_in(code, k, " , ; ")) {
      check_is_set(&variable);
    } else if (variable.is_scalar && gp_word_in(code, k, " = ") && value_reads(&variable, k + 1)) {
      variable.end = gp_end_of_statement(code, k); // as in `T y = y + 1`, where Lua has an outer y
      check_is_set(&variable);
    }
    count++;
    while (!gp_word_in(code, k, " , ; < { ) ] } ")) k = code->words[k].partner + 1;
    if (!gp_word_in(code, k, " , ")) break;
  }
  return count;
}

// Each local costs a pass over its block, so only so many are looked at.
static void check_block(const gp_code *code, const gp_node *node, int first, int end,
                        bool has_locals, int *budget) {
  for (int k = first; *budget > 0 && k < end; k++) {
    const bool starts_statement =
        gp_word_in(code, k - 1, " ; { } ") || gp_word_in(code, k - 2, " for ");
    if (has_locals && starts_statement) *budget -= check_declaration(code, node, k, end);
    if (!gp_word_in(code, k, " { ")) continue;
    check_block(code, node, k + 1, code->words[k].partner, true, budget);
    k = code->words[k].partner;
  }
}

void gp_check_locals(const gp_code *code, const gp_node *node) {
  // In their braces, a declaration is no local's.
  if (gp_mentions_any(code->source, " struct class union namespace extern ")) return;
  int budget = 256;
  check_block(code, node, 0, code->count, code->source == node->op->sources[0], &budget);
}
