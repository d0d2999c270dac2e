#include "prim/loop.h"

#include "jit/precompile.h"
#include "prim/copy.h"
#include "prim/record.h"
#include "runtime/async_error.h"

static const gp_node_kind loop_test_kind = {.name = "LoopTest",
                                            .header = "loop",
                                            .children = {GP_READ_ONLY, GP_WRITTEN},
                                            .words = 3,
                                            .flags = GP_HAS_REPORTER};

// So that the test's request is passed by value, where a backend can fill in its control.
enum { MAX_FLAG_BYTES = 2048 };

static const char *why_no_loops(const gp_context *context) {
  const gp_device *device = context->call->device;
  return device->backend->why_no_loops ? device->backend->why_no_loops(context, device) : NULL;
}

void gp_check_loop(gp_context *context, const gp_node *flag) {
  if (flag->length != 1 || flag->count || !gp_is_number(flag->type))
    gp_fail(context, GP_ARGUMENT, "the flag must be one number or bool, not %s%lld of type %s",
            flag->count ? "up to " : "", (long long)flag->length, flag->type->name);
  if (flag->packed_bytes > MAX_FLAG_BYTES)
    gp_fail(context, GP_ARGUMENT,
            "the flag's view is past the limit of %d bytes of parameters; copy it to a buffer",
            MAX_FLAG_BYTES);
  const char *problem = why_no_loops(context);
  if (problem && context->recording) gp_fail(context, GP_DEVICE, "%s", problem);
}

static gp_node *test_of(gp_context *context, gp_node *flag, int64_t max) {
  return GP_NODE(context, &loop_test_kind, .children = {flag, gp_empty(context, &gp_i64, 1)},
                 .words = {0, 0, (uint64_t)max});
}

// Gives the buffer in which the loop counts its turns.
static gp_node *record_loop(gp_context *context, gp_node *flag, gp_graph *body, int64_t max,
                            bool is_whole_graph) {
  gp_node *test = test_of(context, flag, max);
  gp_use_graph(context, body);
  gp_precompilation *report = context->precompilation;
  if (report) report->is_at_optional_test = is_whole_graph;
  gp_for_each(context, 1, test);
  if (report) report->is_at_optional_test = false;
  gp_record_loop(context, body, max);
  return gp_failed(context) ? gp_placeholder() : test->children[1];
}

// Other machines may run the loop either way, whichever this one does.
static void precompile_both_ways(gp_context *context, gp_node *flag) {
  gp_evaluate(context, flag);
  const gp_request *request = GP_REQUEST(each, gp_placeholder(), .op = test_of(context, flag, 0));
  context->precompilation->is_at_optional_test = true;
  gp_precompile_request(context, request, gp_request_shape(request));
  context->precompilation->is_at_optional_test = false;
}

static void loop_on_device(gp_context *context, gp_node *flag, gp_graph *body, int64_t max) {
  gp_graph *whole = gp_open_recording(context, false);
  if (!whole) return;
  gp_node *counter = record_loop(context, flag, body, max, true);
  gp_end_recording(context);
  gp_prepare_graph(context, whole);
  gp_launch_graph(context, whole);
  int64_t turns = 0;
  gp_download(context, counter, &turns);
  if (!gp_failed(context) && turns == 0) gp_note_unlaunched(body);
}

static void loop_on_host(gp_context *context, gp_node *flag, gp_graph *body, int64_t max) {
  gp_prepare_graph(context, body);
  gp_node *tested = gp_empty(context, flag->type, 1);
  for (int64_t turns = 0; !gp_failed(context); turns++) {
    double value = 0;
    gp_copy_items(context, flag, tested);
    gp_download(context, tested, &value);
    if (value == 0) return;
    if (turns == max) {
      char text[256];
      gp_describe_async_error(&(gp_async_error){.kind = GP_ENDLESS_GRAPH_LOOP, .limit = max}, text,
                              sizeof text);
      gp_fail(context, GP_ARGUMENT, "%s", text);
    }
    gp_launch_graph(context, body);
  }
}

void gp_loop(gp_context *context, gp_node *flag, gp_graph *body, int64_t max) {
  gp_run_on(context, body->device);
  if (gp_failed(context)) return;
  flag = gp_read_as(context, flag, &gp_f64);
  if (context->precompilation && !context->recording) precompile_both_ways(context, flag);
  if (context->recording)
    record_loop(context, flag, body, max, false);
  else if (why_no_loops(context))
    loop_on_host(context, flag, body, max);
  else
    loop_on_device(context, flag, body, max);
}
