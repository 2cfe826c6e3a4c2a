#include "sdk/cupti/capture/launch_hooks.hpp"

#include "sdk/cupti/capture/graph_stops.hpp"
#include "sdk/cupti/library.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"

#ifdef GPUSWEEP_HAS_CAPTURE
#include <cupti_activity.h>
#include <cupti_callbacks.h>
#endif

namespace gpusweep {
namespace sdk {

#ifdef GPUSWEEP_HAS_CAPTURE
namespace {

// Never destroyed, since a program may call CUDA from any destructor.
struct hook_state {
  explicit hook_state(const std::string& directory) : taker(directory) {}

  launch_taker taker;
  int open_graph_captures = 0;
};

// Its stream may be capturing a graph, and it then doesn't run.
struct direct_launch {
  launch_request request;
  CUstream stream;
};

// CUPTI hands over a call's arguments in their order. Its own header for them compiles only beside
// the driver's header of the same version.
struct launch_arguments {
  CUfunction function;
  std::array<unsigned, 3> blocks;
  std::array<unsigned, 3> threads;
  unsigned shared_bytes;
  CUstream stream;
  void** values;
  void** packed_values;
};

#if CUDA_VERSION >= 11080
struct configured_launch_arguments {
  const CUlaunchConfig* config;
  CUfunction function;
  void** values;
  void** packed_values;
};
#endif

// cuLaunchKernel and cuLaunchCooperativeKernel have the same first arguments, also in their
// versions for per-thread streams.
direct_launch launch_in(const std::string& function, const void* arguments) {
#if CUDA_VERSION >= 11080
  if (starts_with(function, "cuLaunchKernelEx")) {
    const auto& call = *static_cast<const configured_launch_arguments*>(arguments);
    const CUlaunchConfig& given = *call.config;
    direct_launch made = {{call.function,
                           {{given.gridDimX, given.gridDimY, given.gridDimZ}},
                           {{given.blockDimX, given.blockDimY, given.blockDimZ}},
                           given.sharedMemBytes,
                           call.values,
                           call.packed_values,
                           {},
                           false},
                          given.hStream};
    // NOLINTBEGIN(cppcoreguidelines-pro-type-union-access): the driver's struct has one
    for (const CUlaunchAttribute* each = given.attrs; each != given.attrs + given.numAttrs;
         ++each) {
      const auto& sizes = each->value.clusterDim;
      if (each->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
        made.request.cluster = {{sizes.x, sizes.y, sizes.z}};
      if (each->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
        made.request.is_cooperative = each->value.cooperative != 0;
    }
    // NOLINTEND(cppcoreguidelines-pro-type-union-access)
    return made;
  }
#endif
  const auto& call = *static_cast<const launch_arguments*>(arguments);
  const bool is_cooperative = contains(function, "Cooperative");
  return {{call.function,
           {{call.blocks[0], call.blocks[1], call.blocks[2]}},
           {{call.threads[0], call.threads[1], call.threads[2]}},
           call.shared_bytes,
           call.values,
           is_cooperative ? nullptr : call.packed_values,
           {},
           is_cooperative},
          call.stream};
}

CUstream stream_meant(CUstream stream, const std::string& function) {
  return stream == nullptr && contains(function, "_ptsz") ? CU_STREAM_PER_THREAD : stream;
}

bool goes_into_graph(CUstream stream, const std::string& function) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  GPUSWEEP_DRIVER(cuStreamIsCapturing)(stream_meant(stream, function), &status);
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

void await_device() {
  require_done(GPUSWEEP_DRIVER(cuCtxSynchronize)(), "wait for the device");
}

// The launch that this thread is taking. It keeps the lock until that has ended.
thread_local wanted_launch* being_taken = nullptr;

// A kernel that starts on an idle device, and ends by itself, does so in a replay too.
void enter_launch(hook_state& state, const CUpti_CallbackData& call) {
  const direct_launch launch = launch_in(call.functionName, call.functionParams);
  wanted_launch* const wanted =
      state.taker.wanted_among(call.symbolName != nullptr ? call.symbolName : "", launch.request);
  if (wanted == nullptr || goes_into_graph(launch.stream, call.functionName)) return;
  // Waiting for the device would spoil another stream's graph.
  if ((state.open_graph_captures > 0 && wanted->to_pass_over == 0) ||
      !launch_taker::is_due(*wanted))
    return;
  const double patience_s = 10;
  const char* const is_busy = "other work keeps running beside it, and may be waiting for it";
  if (!launch_taker::take_step(*wanted, call.context, patience_s, is_busy, await_device)) return;
  try {
    state.taker.begin(*wanted, state.taker.read(wanted->entry, launch.request));
    state.taker.lock().lock();
    being_taken = wanted;
  } catch (const std::exception& error) {
    launch_taker::refuse(*wanted, error.what());
  }
}

void leave_launch(hook_state& state, const CUpti_CallbackData& call) {
  wanted_launch* const wanted = being_taken;
  if (wanted == nullptr) return;
  being_taken = nullptr;
  state.taker.lock().unlock();
  const double patience_s = 2 + 10 * static_cast<double>(wanted->time_ns) / 1e9;
  const char* const never_ends =
      "it doesn't end by itself, so it waits for the host or for another kernel";
  try {
    require_done(*static_cast<const CUresult*>(call.functionReturnValue), "launch it");
    if (launch_taker::take_step(*wanted, call.context, patience_s, never_ends, await_device))
      launch_taker::end(*wanted);
  } catch (const std::exception& error) {
    launch_taker::refuse(*wanted, error.what());
  }
}

// Each of these functions has the place for its result first, and a graph or a handle after it.
template <class Value>
Value argument_at(const CUpti_CallbackData& call, std::size_t position) {
  return static_cast<const Value*>(call.functionParams)[position];
}

void hear_of_graph(hook_state& state, const CUpti_CallbackData& call) {
  static thread_local std::vector<CUgraphNode> stops;
  if (call.callbackSite == CUPTI_API_ENTER) {
    stops = add_stops(argument_at<CUgraph>(call, 1), call.context, state.taker);
    return;
  }
  for (CUgraphNode each : stops) GPUSWEEP_DRIVER(cuGraphDestroyNode)(each);
  stops.clear();
}

void hear_of_result(hook_state& state, const std::string& function,
                    const CUpti_CallbackData& call) {
  if (starts_with(function, "cuStreamEndCapture"))
    state.open_graph_captures = std::max(0, state.open_graph_captures - 1);
  if (*static_cast<const CUresult*>(call.functionReturnValue) != CUDA_SUCCESS) return;
  if (starts_with(function, "cuStreamBeginCapture")) ++state.open_graph_captures;
  if (starts_with(function, "cuGraphLaunch") && state.open_graph_captures == 0)
    await_stops(stream_meant(argument_at<CUstream>(call, 1), function));
  if (starts_with(function, "cuModuleLoad"))
    state.taker.hear_of_module(*argument_at<CUmodule*>(call, 0));
  if (!contains(function, "Object")) return;
  std::set<std::uint64_t>& handles = starts_with(function, "cuTex") ? state.taker.images().textures
                                                                    : state.taker.images().surfaces;
  if (contains(function, "Create")) handles.insert(*argument_at<CUtexObject*>(call, 0));
  if (contains(function, "Destroy")) handles.erase(argument_at<CUtexObject>(call, 0));
}

void hear_call(hook_state& state, const CUpti_CallbackData& call) {
  const std::string function = call.functionName;
  const bool enters = call.callbackSite == CUPTI_API_ENTER;
  if (starts_with(function, "cuLaunch")) {
    (enters ? enter_launch : leave_launch)(state, call);
  } else if (starts_with(function, "cuGraphInstantiate")) {
    hear_of_graph(state, call);
  } else if (!enters) {
    hear_of_result(state, function, call);
  }
}

void on_driver_event(void* own, CUpti_CallbackDomain domain, CUpti_CallbackId /*which*/,
                     const void* data) {
  hook_state& state = *static_cast<hook_state*>(own);
  try {
    const std::lock_guard<std::recursive_mutex> turn(state.taker.lock());
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API) {
      hear_call(state, *static_cast<const CUpti_CallbackData*>(data));
      return;
    }
    const auto& loaded = *static_cast<const CUpti_ModuleResourceData*>(
        static_cast<const CUpti_ResourceData*>(data)->resourceDescriptor);
    state.taker.hear_of_code(loaded.pCubin, loaded.cubinSize);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the launch is then missing
  }
}

bool is_hooked(const std::string& function) {
  for (const char* start :
       {"cuLaunchKernel", "cuLaunchCooperativeKernel", "cuGraphInstantiate", "cuGraphLaunch",
        "cuModuleLoad", "cuStreamBeginCapture", "cuStreamEndCapture", "cuTexObjectCreate",
        "cuTexObjectDestroy", "cuSurfObjectCreate", "cuSurfObjectDestroy"}) {
    if (starts_with(function, start))
      return !contains(function, "MultiDevice") &&
             (CUDA_VERSION >= 11080 || !contains(function, "KernelEx"));
  }
  return false;
}

}  // namespace

void capture_launches(const std::string& directory) {
  auto* const state = new hook_state(directory);
  CUpti_SubscriberHandle subscriber = nullptr;
  check_cupti(GPUSWEEP_CUPTI(cuptiSubscribe)(&subscriber, on_driver_event, state));
  const auto enable = GPUSWEEP_CUPTI(cuptiEnableCallback);
  check_cupti(enable(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED));
  const CUpti_CallbackId most_functions = 2048;
  for (CUpti_CallbackId each = 1; each < most_functions; ++each) {
    const char* name = nullptr;
    if (GPUSWEEP_CUPTI(cuptiGetCallbackName)(CUPTI_CB_DOMAIN_DRIVER_API, each, &name) ==
            CUPTI_SUCCESS &&
        name != nullptr && is_hooked(name))
      check_cupti(enable(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, each));
  }
}
#else
void capture_launches(const std::string& /*directory*/) {
  throw unsupported("gpusweep was built without the CUPTI of CUDA 11 or later");
}
#endif

}  // namespace sdk
}  // namespace gpusweep
