#include "base/context.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Small objects are recycled, so that a warm call does not allocate. Lua's collector gives views
// back by the thousand. AddressSanitizer must see each of them freed.
enum { CELL_BYTES = 256 };
#ifdef __SANITIZE_ADDRESS__
enum { MAX_SPARE_CELLS = 0 };
#else
enum { MAX_SPARE_CELLS = 16384 };
#endif

void gp_call_begin(gp_context *context, gp_call *call, const char *name) {
  *call = (gp_call){.name = name, .outer = context->call, .serial = ++context->calls};
  context->call = call;
}

void gp_call_end(gp_context *context) {
  gp_call *call = context->call;
  while (call->objects) {
    gp_object *object = call->objects;
    call->objects = object->next;
    gp_release(context, object);
  }
  while (call->held_count) gp_release(context, call->held[--call->held_count]);
  gp_text_free(&call->message);
  context->call = call->outer;
}

void gp_fail(gp_context *context, gp_error_kind kind, const char *format, ...) {
  enum { LONGEST = 2048 };
  if (gp_failed(context)) return;
  context->call->error = kind;
  char *message = gp_text_extend(&context->call->message, LONGEST);
  if (!message) return;
  const char *subject = context->call->subject;
  const int used = subject ? snprintf(message, LONGEST, "%.80s: ", subject) : 0;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message + used, (size_t)(LONGEST - used), format, arguments);
  va_end(arguments);
}

void gp_fail_like(gp_context *context, const gp_call *other) {
  if (other->error && !other->message.data) gp_fail_host_memory(context);
  if (other->error) gp_fail(context, other->error, "%s", gp_text_string(&other->message));
}

bool gp_forgive(gp_context *context, gp_error_kind kind) {
  if (context->call->error != kind) return false;
  context->call->error = GP_NO_ERROR;
  gp_text_free(&context->call->message);
  return true;
}

void gp_fail_host_memory(gp_context *context) {
  gp_fail(context, GP_MEMORY, "the host is out of memory");
}

bool gp_check_text(gp_context *context, const gp_text *text) {
  if (text->failed) gp_fail_host_memory(context);
  return !gp_failed(context);
}

static gp_object *allocate(gp_context *context, size_t bytes, gp_destructor *destroy) {
  if (gp_failed(context)) return NULL;
  const bool is_cell = bytes <= CELL_BYTES;
  gp_object *object = context->spare_cells;
  if (is_cell && object) {
    context->spare_cells = object->next;
    context->spare_cell_count--;
    // After a large collection, the next one has long left the processor's caches.
    for (int at = 0; object->next && at < CELL_BYTES; at += 64)
      __builtin_prefetch((char *)object->next + at);
  } else if (!(object = malloc(is_cell ? CELL_BYTES : bytes))) {
    gp_fail_host_memory(context);
    return NULL;
  }
  *object = (gp_object){1, destroy, context->call->objects, is_cell};
  return context->call->objects = object;
}

void *gp_object_new(gp_context *context, size_t bytes, gp_destructor *destroy) {
  gp_object *object = allocate(context, bytes, destroy);
  if (object) memset(object + 1, 0, bytes - sizeof *object);
  return object;
}

void *gp_temporary(gp_context *context, size_t bytes) {
  gp_object *object = allocate(context, sizeof *object + bytes, NULL);
  return object ? object + 1 : NULL;
}

void gp_destroy(gp_context *context, gp_object *object) {
  if (object->destroy) object->destroy(context, object);
  if (object->is_cell && context->spare_cell_count < MAX_SPARE_CELLS && !context->closed) {
    object->next = context->spare_cells;
    context->spare_cells = object;
    context->spare_cell_count++;
  } else {
    free(object);
  }
}

typedef struct holder {
  gp_object object;
  const void *held;
} holder;

static void let_go(gp_context *context, gp_object *object) {
  gp_release(context, ((holder *)object)->held);
}

void *gp_hold(gp_context *context, const void *object) {
  gp_call *call = context->call;
  if (call->held_count < GP_COUNT_OF(call->held)) {
    call->held[call->held_count++] = gp_retain(object);
    return (void *)object;
  }
  holder *hold = gp_object_new(context, sizeof *hold, let_go);
  if (hold) hold->held = gp_retain(object);
  return (void *)object;
}

void gp_keep(gp_context *context, gp_text *objects, const void *object) {
  if (gp_failed(context)) return;
  gp_text_append(objects, &object, sizeof object);
  if (gp_check_text(context, objects)) gp_retain(object);
  objects->failed = false; // what is there is unharmed, and a script may catch the error and go on
}

void gp_release_all(gp_context *context, gp_text *objects) {
  for (size_t k = 0; k < objects->length / sizeof(void *); k++)
    gp_release(context, ((void **)objects->data)[k]);
  gp_text_free(objects);
}

void gp_free_spare_cells(gp_context *context) {
  while (context->spare_cells) {
    gp_object *cell = context->spare_cells;
    context->spare_cells = cell->next;
    free(cell);
  }
  context->spare_cell_count = 0;
}
