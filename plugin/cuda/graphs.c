// Each command that does something becomes a node. Joins become edges, and subgraphs are inlined,
// so work on one stream is a straight line, which the driver launches fastest.
#include "cuda/graphs.h"

#include "jit/bundle.h"
#include "runtime/graph.h"

#include <string.h>

// The nodes that whatever follows a command must follow.
typedef struct frontier {
  const cu_graph_node *nodes;
  size_t count;
} frontier;

typedef struct builder {
  gp_context *context;
  gp_gpu *gpu;
  cu_graph graph;
} builder;

static const frontier nothing = {NULL, 0};

static bool check(const builder *build, cu_result result) {
  return gp_gpu_check(build->context, build->gpu, result, "building a graph");
}

static frontier unite(const builder *build, frontier a, frontier b) {
  if (!a.count || !b.count) return a.count ? a : b;
  cu_graph_node *nodes = gp_temporary(build->context, (a.count + b.count) * sizeof(cu_graph_node));
  if (!nodes) return nothing;
  memcpy(nodes, a.nodes, a.count * sizeof(cu_graph_node));
  size_t count = a.count;
  for (size_t k = 0; k < b.count; k++) {
    size_t known = 0;
    while (known < a.count && a.nodes[known] != b.nodes[k]) known++;
    if (known == a.count) nodes[count++] = b.nodes[k];
  }
  return (frontier){nodes, count};
}

static cu_result add_node(const builder *build, const gp_command *command, frontier after,
                          cu_graph_node *node) {
  const gp_driver *cu = build->gpu->driver;
  const size_t bytes = (size_t)command->bytes;
  if (command->kind == GP_MOVE_BYTES) {
    const cu_copy_node copy = {
        {.memory_type = GP_CU_MEMORYTYPE_DEVICE, .device = gp_cu_pointer(command->from)},
        {.memory_type = GP_CU_MEMORYTYPE_DEVICE, .device = gp_cu_pointer(command->to)},
        bytes,
        1,
        1};
    return cu->GraphAddMemcpyNode(node, build->graph, after.nodes, after.count, &copy,
                                  build->gpu->context);
  }
  if (command->kind == GP_ZERO_BYTES) {
    const unsigned word = (gp_cu_pointer(command->to) | bytes) % 4 ? 1 : 4;
    const cu_memset_node zeros = {gp_cu_pointer(command->to), .item_bytes = word,
                                  .items = bytes / word, .height = 1};
    return cu->GraphAddMemsetNode(node, build->graph, after.nodes, after.count, &zeros,
                                  build->gpu->context);
  }
  const gp_launch *launch = &command->launch;
  cu_kernel_node kernel = {launch->function, .shared_bytes = launch->shared_bytes,
                           .arguments = launch->arguments};
  memcpy(kernel.blocks, launch->blocks, sizeof kernel.blocks);
  memcpy(kernel.threads, launch->threads, sizeof kernel.threads);
  return cu->GraphAddKernelNode(node, build->graph, after.nodes, after.count, &kernel);
}

static frontier add_step(const builder *build, const gp_command *command, frontier after) {
  cu_graph_node *node = gp_temporary(build->context, sizeof(cu_graph_node));
  return node && check(build, GP_WITH_ROOM(build->context, build->gpu,
                                           add_node(build, command, after, node)))
             ? (frontier){node, 1}
             : nothing;
}

static frontier add_commands(const builder *build, const gp_graph *graph, frontier after);

// The test runs before the conditional node, and again at the end of its body.
static frontier add_loop(const builder *build, const gp_command *loop, frontier after) {
  const gp_driver *cu = build->gpu->driver;
  cu_conditional_node turns = {.type = GP_CU_GRAPH_NODE_TYPE_CONDITIONAL,
                               .conditional_type = GP_CU_GRAPH_COND_TYPE_WHILE,
                               .body_count = 1,
                               .context = build->gpu->context};
  cu_graph_node *node = gp_temporary(build->context, sizeof(cu_graph_node));
  if (!node || !check(build, cu->GraphConditionalHandleCreate(&turns.condition, build->graph,
                                                              turns.context, 0, 0)))
    return nothing;
  gp_loop_control *control = gp_loop_control_of(loop);
  control->condition = turns.condition;
  control->is_again = false;
  after = add_step(build, loop, after);
  if (gp_failed(build->context) ||
      !check(build, cu->GraphAddNode(node, build->graph, after.nodes, NULL, after.count, &turns)))
    return nothing;

  const builder body = {build->context, build->gpu, turns.bodies[0]};
  control->is_again = true;
  add_step(&body, loop, add_commands(&body, loop->graph, nothing));
  return (frontier){node, 1};
}

static frontier add_commands(const builder *build, const gp_graph *graph, frontier after) {
  const int count = gp_command_count(graph);
  frontier *ends = gp_temporary(build->context, (size_t)count * sizeof *ends);
  for (int k = 0; k < count && !gp_failed(build->context); k++) {
    const gp_command *command = &gp_commands(graph)[k];
    frontier start = command->after[0] == GP_NO_COMMAND ? after : ends[command->after[0]];
    if (command->after[1] != GP_NO_COMMAND) start = unite(build, start, ends[command->after[1]]);
    ends[k] = command->kind == GP_JOIN       ? start
              : command->kind == GP_SUBGRAPH ? add_commands(build, command->graph, start)
              : command->kind == GP_LOOP     ? add_loop(build, command, start)
                                             : add_step(build, command, start);
  }
  return count && !gp_failed(build->context) ? ends[count - 1] : after;
}

const char *gp_cuda_why_no_loops(const gp_context *context, const gp_device *device) {
  if (!((const gp_gpu *)device)->driver->has_loops)
    return "a loop inside a graph needs a driver for CUDA 12.4 or later; update the driver, or "
           "loop "
           "outside record";
  if (context->settings.compile && device->target.compiler->lacks_loops())
    return "a loop inside a graph needs NVRTC 12.4 or later; install that, or loop outside record";
  if (!context->recording && gp_bundles_lack_loops(context->settings.bundles))
    return "a bundle was made with an NVRTC before 12.4";
  return NULL;
}

void *gp_cuda_build_graph(gp_context *context, gp_device *device, const gp_graph *graph) {
  builder build = {context, (gp_gpu *)device, NULL};
  const gp_driver *cu = build.gpu->driver;
  cu_graph_exec executable = NULL;
  if (!gp_gpu_enter(context, build.gpu)) return NULL;
  if (check(&build, cu->GraphCreate(&build.graph, 0))) {
    add_commands(&build, graph, nothing);
    if (!gp_failed(context))
      check(&build, GP_WITH_ROOM(context, build.gpu,
                                 cu->GraphInstantiateWithFlags(&executable, build.graph, 0)));
    check(&build, cu->GraphDestroy(build.graph));
  }
  gp_gpu_leave(context, build.gpu);
  return executable;
}

void gp_cuda_launch_graph(gp_context *context, gp_device *device, const gp_graph *graph) {
  gp_gpu *gpu = (gp_gpu *)device;
  GP_GPU_CALL(context, gpu, "a launch", GraphLaunch(graph->executable, gp_gpu_stream(gpu)));
}

// The driver lets launches that are queued finish.
void gp_cuda_destroy_graph(gp_device *device, void *executable) {
  GP_GPU_CALL(NULL, (gp_gpu *)device, "", GraphExecDestroy(executable));
}
