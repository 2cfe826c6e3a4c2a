#include "sdk/cupti/capture/graph_stops.hpp"

#ifdef GPUSWEEP_HAS_CAPTURE
#include <algorithm>
#include <atomic>
#include <thread>

namespace gpusweep {
namespace sdk {
namespace {

// It is never freed, since the graph may run until the process ends.
struct graph_stop {
  launch_taker* taker;
  wanted_launch* wanted;
  CUcontext context;
  seen_launch launch;
  bool is_taking;
};

const char* const blocked_in_graph = "its memory can't be read while its graph runs";

std::atomic<int> stops_at_work(0);

std::vector<const wanted_launch*>& wanted_in_graphs() {
  static auto* const all = new std::vector<const wanted_launch*>();
  return *all;
}

// The driver has one thread for such functions, and they may not call it themselves.
void before_node(void* given) {
  graph_stop& stop = *static_cast<graph_stop*>(given);
  ++stops_at_work;
  stop.is_taking = launch_taker::is_due(*stop.wanted) &&
                   launch_taker::take_step(
                       *stop.wanted, stop.context, patience_with_memory_s / 4, blocked_in_graph,
                       [&stop] { stop.taker->begin(*stop.wanted, stop.launch); });
  if (!stop.is_taking) --stops_at_work;
}

void after_node(void* given) {
  const graph_stop& stop = *static_cast<graph_stop*>(given);
  if (!stop.is_taking) return;
  launch_taker::take_step(*stop.wanted, stop.context, patience_with_memory_s / 4, blocked_in_graph,
                          [&stop] { launch_taker::end(*stop.wanted); });
  --stops_at_work;
}

// These functions are called by their first versions, which every driver has.
template <class Handle>
std::vector<CUgraphNode> listed_nodes(const char* function, Handle of) {
  std::size_t count = 0;
  driver_library().call(function, of, static_cast<CUgraphNode*>(nullptr), &count);
  std::vector<CUgraphNode> all(count);
  if (count > 0) driver_library().call(function, of, all.data(), &count);
  return all;
}

void put_before(CUgraph graph, CUgraphNode first, CUgraphNode second) {
  require_done(static_cast<CUresult>(driver_library().call("cuGraphAddDependencies", graph, &first,
                                                           &second, std::size_t(1))),
               "change its graph");
}

CUgraphNode add_stop(CUgraph graph, const std::vector<CUgraphNode>& after, CUhostFn function,
                     graph_stop* stop) {
  const CUDA_HOST_NODE_PARAMS call = {function, stop};
  CUgraphNode made = nullptr;
  require_done(GPUSWEEP_DRIVER(cuGraphAddHostNode)(&made, graph, after.data(), after.size(), &call),
               "change its graph");
  return made;
}

// The name is empty unless it is a kernel's node, and the driver is of CUDA 12.3 or later.
std::pair<std::string, launch_request> launch_of(CUgraphNode node) {
  CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
  GPUSWEEP_DRIVER(cuGraphNodeGetType)(node, &type);
  CUDA_KERNEL_NODE_PARAMS given = {};
  const char* name = nullptr;
  if (type != CU_GRAPH_NODE_TYPE_KERNEL ||
      GPUSWEEP_DRIVER(cuGraphKernelNodeGetParams)(node, &given) != CUDA_SUCCESS ||
      driver_library().try_call("cuFuncGetName", &name, given.func) != 0)
    return {};
  const auto attribute = [node](int which) -> std::array<unsigned, 16> {
    std::array<unsigned, 16> value = {};
    driver_library().call("cuGraphKernelNodeGetAttribute", node, which, value.data());
    return value;
  };
  const int cooperative_attribute = 2;
  const int cluster_attribute = 4;
  const std::array<unsigned, 16> cluster = attribute(cluster_attribute);
  return {name,
          {given.func,
           {{given.gridDimX, given.gridDimY, given.gridDimZ}},
           {{given.blockDimX, given.blockDimY, given.blockDimZ}},
           given.sharedMemBytes,
           given.kernelParams,
           given.extra,
           {{cluster[0], cluster[1], cluster[2]}},
           attribute(cooperative_attribute)[0] != 0}};
}

}  // namespace

std::vector<CUgraphNode> add_stops(CUgraph graph, CUcontext context, launch_taker& taker) {
  std::vector<CUgraphNode> added;
  for (CUgraphNode node : listed_nodes("cuGraphGetNodes", graph)) {
    const std::pair<std::string, launch_request> launch = launch_of(node);
    wanted_launch* const wanted = taker.wanted_among(launch.first, launch.second);
    if (wanted == nullptr) continue;
    try {
      auto* const stop =
          new graph_stop{&taker, wanted, context, taker.read(launch.first, launch.second), false};
      wanted_in_graphs().push_back(wanted);
      const std::vector<CUgraphNode> later = listed_nodes("cuGraphNodeGetDependentNodes", node);
      added.push_back(
          add_stop(graph, listed_nodes("cuGraphNodeGetDependencies", node), before_node, stop));
      put_before(graph, added.back(), node);
      added.push_back(add_stop(graph, {node}, after_node, stop));
      for (CUgraphNode each : later) put_before(graph, added.back(), each);
    } catch (const std::exception& error) {
      wanted->is_settled = true;
      launch_taker::refuse(*wanted, error.what());
    }
  }
  return added;
}

void await_stops(CUstream stream) {
  std::vector<const wanted_launch*>& all = wanted_in_graphs();
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  const auto is_open = [](const wanted_launch* each) { return !each->is_settled; };
  while (stops_at_work > 0 || std::any_of(all.begin(), all.end(), is_open)) {
    if (stops_at_work == 0 && GPUSWEEP_DRIVER(cuStreamQuery)(stream) != CUDA_ERROR_NOT_READY)
      return;
    // The graph may be waiting for the program.
    if (std::chrono::steady_clock::now() >
        deadline + std::chrono::seconds(60 * std::min(stops_at_work.load(), 1))) {
      all.clear();
      return;
    }
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
}

}  // namespace sdk
}  // namespace gpusweep
#endif
