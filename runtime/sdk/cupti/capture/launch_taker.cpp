#include "sdk/cupti/capture/launch_taker.hpp"

#ifdef GPUSWEEP_HAS_CAPTURE
#include <sys/stat.h>
#include <algorithm>
#include <future>
#include <sstream>
#include <thread>

#include "protocol/worker.hpp"
#include "sdk/cupti/capture/cubin_file.hpp"
#include "support/failure.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

std::uint64_t volume_of(const std::array<std::uint64_t, 3>& sizes) {
  return sizes[0] * sizes[1] * sizes[2];
}

bool holds_kernel(const std::string& cubin, const std::string& entry) {
  return cubin.find(concat(".text.", entry, '\0')) != std::string::npos;
}

// Since CUDA 12, the runtime launches by a handle that is the same in every context.
CUfunction function_behind(CUfunction handle) {
  CUfunction found = nullptr;
  return driver_library().try_call("cuKernelGetFunction", &found, handle) == 0 ? found : handle;
}

std::vector<kernel_parameter> parameters_of(const seen_launch& launch) {
  const char* const ask = "cuFuncGetParamInfo";
  if (!driver_library().has(ask)) return parameters_in_cubin(*launch.cubin, launch.entry);
  std::vector<kernel_parameter> all;
  for (kernel_parameter next = {};
       driver_library().call(ask, launch.function, all.size(), &next.offset, &next.bytes) == 0;)
    all.push_back(next);
  return all;
}

const char* packed_arguments(void** list) {
  for (; list != nullptr && list[0] != CU_LAUNCH_PARAM_END; list += 2) {
    if (list[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) return static_cast<const char*>(list[1]);
  }
  throw std::runtime_error("its arguments can't be found");
}

// A kernel may state its clusters in its source.
std::array<std::uint64_t, 3> stated_cluster(CUfunction function) {
  const int first_attribute = 11;  // CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH
  std::array<std::uint64_t, 3> sizes = {};
  for (int i = 0; i < 3; ++i) {
    int size = 0;
    driver_library().call("cuFuncGetAttribute", &size, first_attribute + i, function);
    sizes.at(static_cast<std::size_t>(i)) = static_cast<std::uint64_t>(std::max(size, 1));
  }
  return sizes;
}

}  // namespace

launch_taker::launch_taker(const std::string& directory) {
  std::istringstream lines(read_file(directory + '/' + protocol::wanted_launches_file));
  for (std::string line; std::getline(lines, line);) {
    const protocol::message fields = protocol::decode(line);
    wanted_.push_back({fields.at(0), std::stoull(fields.at(1)), std::stoull(fields.at(2)),
                       std::stoull(fields.at(3)), std::stoull(fields.at(4)),
                       concat(directory, '/', wanted_.size()), false, nullptr});
  }
}

void launch_taker::hear_of_code(const char* cubin, std::size_t bytes) {
  last_code_ = std::make_shared<const std::string>(cubin, bytes);
  const auto is_in_it = [&](const wanted_launch& each) {
    return holds_kernel(*last_code_, each.entry);
  };
  if (std::none_of(wanted_.begin(), wanted_.end(), is_in_it)) last_code_.reset();
  if (last_code_) code_.push_back(last_code_);
}

wanted_launch* launch_taker::wanted_among(const std::string& entry, const launch_request& launch) {
  for (wanted_launch& each : wanted_) {
    if (!each.is_settled && each.entry == entry && each.blocks == volume_of(launch.blocks) &&
        each.threads == volume_of(launch.threads))
      return &each;
  }
  return nullptr;
}

bool launch_taker::is_due(wanted_launch& wanted) {
  if (wanted.is_settled) return false;
  if (wanted.to_pass_over > 0) {
    --wanted.to_pass_over;
    return false;
  }
  wanted.is_settled = true;
  return mkdir(wanted.folder.c_str(), 0700) == 0;
}

// Triton gives one name to all of a kernel's versions, so its module tells which this is.
seen_launch launch_taker::read(const std::string& entry, const launch_request& launch) const {
  seen_launch made = {{}, entry, function_behind(launch.function), nullptr};
  CUmodule module = nullptr;
  GPUSWEEP_DRIVER(cuFuncGetModule)(&module, made.function);
  for (const auto& each : code_) made.cubin = holds_kernel(*each, entry) ? each : made.cubin;
  const auto known = module_code_.find(module);
  if (known != module_code_.end() && known->second && holds_kernel(*known->second, entry))
    made.cubin = known->second;
  if (!made.cubin) throw std::runtime_error("the driver has never shown its code");
  protocol::captured_launch& described = made.described;
  described.blocks = launch.blocks;
  described.threads = launch.threads;
  described.cluster =
      volume_of(launch.cluster) > 1 ? launch.cluster : stated_cluster(made.function);
  described.shared_bytes = launch.shared_bytes;
  described.is_cooperative = launch.is_cooperative;
  for (const kernel_parameter& each : parameters_of(made)) {
    const char* const value =
        launch.values != nullptr
            ? static_cast<const char*>(launch.values[described.arguments.size()])
            : packed_arguments(launch.packed_values) + each.offset;
    described.arguments.push_back({{value, each.bytes}, {}});
  }
  return made;
}

bool launch_taker::take_step(wanted_launch& wanted, CUcontext context, double seconds,
                             const char* if_late, const std::function<void()>& step) {
  try {
    std::packaged_task<void()> task([context, step] {
      require_done(GPUSWEEP_DRIVER(cuCtxSetCurrent)(context), "share its context");
      step();
    });
    std::future<void> done = task.get_future();
    std::thread(std::move(task)).detach();
    if (done.wait_for(std::chrono::duration<double>(seconds)) != std::future_status::ready)
      throw std::runtime_error(if_late);
    done.get();
    return true;
  } catch (const std::exception& error) {
    refuse(wanted, error.what());
    return false;
  }
}

// What it has written may have filled the disk.
void launch_taker::refuse(wanted_launch& wanted, const std::string& why) {
  try {
    for (const std::string& each : matching(wanted.folder, "*")) remove_tree(each);
    write_file(wanted.folder + '/' + protocol::refusal_attachment, why);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): there is nobody to tell
  }
}

// Another thread may feed such a kernel through that memory, and nobody would in a replay.
void launch_taker::begin(wanted_launch& wanted, seen_launch launch) const {
  const std::uint64_t resident_ns = 10000000;
  wanted.snapshot.reset(new launch_snapshot(std::move(launch), images_, wanted.folder));
  if (wanted.time_ns < resident_ns || !wanted.snapshot->reaches_mapped_memory()) return;
  wanted.snapshot.reset();
  throw std::runtime_error(
      "it stays for over 10 ms and can reach mapped memory, so it may wait for the host");
}

void launch_taker::end(wanted_launch& wanted) {
  const std::unique_ptr<launch_snapshot> taken = std::move(wanted.snapshot);
  taken->finish();
}

}  // namespace sdk
}  // namespace gpusweep
#endif
