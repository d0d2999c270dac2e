// Graphs, loops inside them, and launching them.
#include "work.hpp"

#include <algorithm>
#include <list>
#include <map>

struct CUgraphNode_st {
  cu_graph graph;
  std::vector<cu_graph_node> after;
  sim::Command command;
  cu_graph body = nullptr; // a loop's
};

// Executables and queued launches share it with its handle. A body belongs to the graph around it.
struct CUgraph_st : std::enable_shared_from_this<CUgraph_st> {
  struct Condition {
    unsigned value, initial;
    bool is_reset, is_used;
  };

  cu_graph parent;
  std::list<CUgraphNode_st> nodes; // each comes after earlier ones only
  std::list<Condition> conditions;
  std::vector<std::shared_ptr<CUgraph_st>> bodies;
};

struct CUgraphExec_st {
  cu_context context;
  std::shared_ptr<CUgraph_st> graph;
  std::shared_ptr<sim::Work> last_launch;
};

namespace sim {
namespace {

auto &executables = *new Handles<CUgraphExec_st>("executable graph", ledger.graphs);
auto &graphs = *new std::map<cu_graph, std::shared_ptr<CUgraph_st>>; // bodies too

cu_graph create_graph(cu_graph parent) {
  auto graph = std::make_shared<CUgraph_st>();
  graph->parent = parent;
  if (parent) parent->bodies.push_back(graph);
  return (graphs[graph.get()] = graph).get();
}

void forget_graph(cu_graph graph) {
  for (const auto &body : graph->bodies) forget_graph(body.get());
  graphs.erase(graph);
}

cu_result check_graph(cu_graph graph) {
  SIM_TRY(check_context());
  return graphs.count(graph) ? SUCCESS : refuse(ERROR_INVALID_VALUE, "no such graph");
}

cu_result check_outermost(cu_graph graph) {
  SIM_TRY(check_graph(graph));
  return graph->parent ? refuse(ERROR_INVALID_VALUE, "a loop's body taken for a graph") : SUCCESS;
}

cu_result add_node(cu_graph_node *node, cu_graph graph, const cu_graph_node *after, size_t count,
                   Command command) {
  SIM_TRY(check_graph(graph));
  for (const cu_graph_node *earlier = after; earlier != after + count; earlier++) {
    if (!*earlier || (*earlier)->graph != graph)
      return refuse(ERROR_INVALID_VALUE, "a dependency that is no node of this graph");
    if (std::count(after, earlier, *earlier))
      return refuse(ERROR_INVALID_VALUE, "a dependency given twice");
  }
  graph->nodes.push_back({graph, {after, after + count}, std::move(command)});
  *node = &graph->nodes.back();
  return SUCCESS;
}

// Gives the work that ends the graph, which keeps it alive until then.
std::shared_ptr<Work> submit_nodes(cu_context context, cu_graph graph,
                                   const std::shared_ptr<Work> &start) {
  std::map<const CUgraphNode_st *, std::shared_ptr<Work>> work_of;
  Works all = {start};
  for (const auto &node : graph->nodes) {
    Works after = {start};
    for (cu_graph_node earlier : node.after) after.push_back(work_of[earlier]);
    all.push_back(work_of[&node] = submit(context, node.command, std::move(after)));
  }
  return submit(
      context, [kept = graph->shared_from_this()] { return SUCCESS; }, std::move(all));
}

void reset_conditions(CUgraph_st &graph) {
  for (auto &condition : graph.conditions)
    condition.value = condition.is_reset ? condition.initial : poison;
  for (const auto &body : graph.bodies) reset_conditions(*body);
}

bool has_unused_condition(const CUgraph_st &graph) {
  return std::any_of(graph.conditions.begin(), graph.conditions.end(),
                     [](const auto &condition) { return !condition.is_used; }) ||
         std::any_of(graph.bodies.begin(), graph.bodies.end(),
                     [](const auto &body) { return has_unused_condition(*body); });
}

// A kernel sets a condition through this address: see cudaGraphSetConditional.
cu_condition handle_of(CUgraph_st::Condition &condition) {
  return reinterpret_cast<cu_condition>(&condition.value);
}

CUgraph_st::Condition *find_condition(cu_graph graph, cu_condition handle) {
  for (; graph; graph = graph->parent)
    for (auto &condition : graph->conditions)
      if (handle_of(condition) == handle) return &condition;
  return nullptr;
}

void note_shape(const CUgraph_st &graph) {
  ledger.graph_nodes = long(graph.nodes.size());
  ledger.graph_edges = ledger.graph_roots = 0;
  for (const auto &node : graph.nodes) {
    ledger.graph_edges += long(node.after.size());
    ledger.graph_roots += node.after.empty();
  }
}

cu_result check_is_current(cu_context context) {
  if (context == current_context()) return SUCCESS;
  return refuse(ERROR_INVALID_VALUE, "a node for a context that is not current");
}

} // namespace

cu_result api::GraphCreate(cu_graph *graph, unsigned flags) {
  SIM_TRY(check_context());
  if (flags) return refuse(ERROR_INVALID_VALUE, "cuGraphCreate takes no flags");
  *graph = create_graph(nullptr);
  ledger.graphs++;
  return SUCCESS;
}

cu_result api::GraphDestroy(cu_graph graph) {
  SIM_TRY(check_outermost(graph));
  forget_graph(graph);
  ledger.graphs--;
  return SUCCESS;
}

cu_result api::GraphAddKernelNode(cu_graph_node *node, cu_graph graph, const cu_graph_node *after,
                                  size_t after_count, const cu_kernel_node *launch) {
  Command command;
  SIM_TRY(intercept(command, [&](cu_stream stream) {
    const unsigned *blocks = launch->blocks, *threads = launch->threads;
    const cu_launch shape = {{blocks[0], blocks[1], blocks[2]},
                             {threads[0], threads[1], threads[2]},
                             launch->shared_bytes,
                             stream,
                             nullptr,
                             0};
    return LaunchKernelEx(&shape, launch->function, launch->arguments, launch->extra);
  }));
  return add_node(node, graph, after, after_count, std::move(command));
}

cu_result api::GraphAddMemcpyNode(cu_graph_node *node, cu_graph graph, const cu_graph_node *after,
                                  size_t after_count, const cu_copy_node *copy,
                                  cu_context context) {
  SIM_TRY(check_is_current(context));
  if (copy->bytes == 0 || copy->height == 0 || copy->depth == 0)
    return refuse(ERROR_INVALID_VALUE, "a node that copies nothing");
  if (copy->height != 1 || copy->depth != 1 || copy->from.memory_type != GP_CU_MEMORYTYPE_DEVICE ||
      copy->to.memory_type != GP_CU_MEMORYTYPE_DEVICE)
    return refuse(ERROR_NOT_SUPPORTED,
                  "only nodes that copy one run of device memory are modelled");
  Command command;
  SIM_TRY(intercept(command, [&](cu_stream stream) {
    return MemcpyDtoDAsync(copy->to.device, copy->from.device, copy->bytes, stream);
  }));
  return add_node(node, graph, after, after_count, std::move(command));
}

cu_result api::GraphAddMemsetNode(cu_graph_node *node, cu_graph graph, const cu_graph_node *after,
                                  size_t after_count, const cu_memset_node *fill,
                                  cu_context context) {
  SIM_TRY(check_is_current(context));
  const unsigned size = fill->item_bytes, byte = fill->value & 0xff;
  if ((size != 1 && size != 2 && size != 4) || fill->to % size || !fill->items || !fill->height)
    return refuse(ERROR_INVALID_VALUE, "a node that fills %zu items of %u bytes at %#llx",
                  fill->items, size, fill->to);
  if (fill->height != 1 || fill->value != byte * (0x01010101u >> (32 - 8 * size)))
    return refuse(ERROR_NOT_SUPPORTED, "only nodes that fill one run with one byte are modelled");
  Command command;
  SIM_TRY(intercept(command, [&](cu_stream stream) {
    return MemsetD8Async(fill->to, byte, fill->items * size, stream);
  }));
  return add_node(node, graph, after, after_count, std::move(command));
}

cu_result api::GraphConditionalHandleCreate(cu_condition *condition, cu_graph graph,
                                            cu_context context, unsigned initial, unsigned flags) {
  SIM_TRY(check_graph(graph));
  SIM_TRY(check_is_current(context));
  graph->conditions.push_back({poison, initial, flags == GP_CU_GRAPH_COND_ASSIGN_DEFAULT, false});
  *condition = handle_of(graph->conditions.back());
  return SUCCESS;
}

cu_result api::GraphAddNode(cu_graph_node *node, cu_graph graph, const cu_graph_node *after,
                            const void *edges, size_t after_count, cu_conditional_node *loop) {
  SIM_TRY(check_graph(graph));
  if (edges || loop->type != GP_CU_GRAPH_NODE_TYPE_CONDITIONAL ||
      loop->conditional_type != GP_CU_GRAPH_COND_TYPE_WHILE)
    return refuse(ERROR_NOT_SUPPORTED, "cuGraphAddNode is modelled for loops alone");
  SIM_TRY(check_is_current(loop->context));
  auto *condition = find_condition(graph, loop->condition);
  if (!condition || condition->is_used || loop->body_count != 1)
    return refuse(ERROR_INVALID_VALUE, "a loop needs one body, and a condition of its own");
  SIM_TRY(add_node(node, graph, after, after_count, nullptr));
  condition->is_used = true;
  (*node)->body = create_graph(graph);
  (*node)->command = [condition, body = (*node)->body, context = loop->context] {
    while (condition->value && !context->fault) finish({submit_nodes(context, body, nullptr)});
    return context->fault;
  };
  loop->bodies = &(*node)->body;
  return SUCCESS;
}

cu_result api::GraphInstantiateWithFlags(cu_graph_exec *executable, cu_graph graph,
                                         unsigned long long flags) {
  SIM_TRY(check_outermost(graph));
  if (flags) return refuse(ERROR_NOT_SUPPORTED, "instantiation flags are not modelled");
  if (has_unused_condition(*graph)) return refuse(ERROR_INVALID_VALUE, "a condition has no loop");
  note_shape(*graph);
  *executable = executables.create();
  (*executable)->graph = graph->shared_from_this();
  return SUCCESS;
}

// Launches of one executable follow each other, whatever their streams.
cu_result api::GraphLaunch(cu_graph_exec executable, cu_stream stream) {
  SIM_TRY(executables.check(executable));
  std::shared_ptr<Work> *last = nullptr;
  SIM_TRY(find_last_work(stream, last));
  cu_graph graph = executable->graph.get();
  auto reset = [graph] {
    reset_conditions(*graph);
    return SUCCESS;
  };
  auto start = submit(executable->context, reset, {*last, executable->last_launch});
  *last = executable->last_launch = submit_nodes(executable->context, graph, start);
  poll(*last);
  return SUCCESS;
}

// Launches that are under way still run.
cu_result api::GraphExecDestroy(cu_graph_exec executable) {
  SIM_TRY(executables.check(executable));
  executables.destroy(executable);
  return SUCCESS;
}

} // namespace sim
