#include "engine/nightly/timer_environment.hpp"

#include <unistd.h>
#include <algorithm>
#include <array>

namespace gpusweep {
namespace {

using namespace std::string_view_literals;

constexpr std::array plain_variables{
    // Where programs, libraries and headers are found.
    "PATH"sv, "LD_LIBRARY_PATH"sv, "LIBRARY_PATH"sv, "CPATH"sv, "CPLUS_INCLUDE_PATH"sv,
    // The compilers.
    "CUDAARCHS"sv, "NVCC_APPEND_FLAGS"sv, "NVCC_PREPEND_FLAGS"sv, "GPUSWEEP_COMPILER"sv,
    // The device, and how its driver behaves.
    "CUDA_VISIBLE_DEVICES"sv, "CUDA_DEVICE_ORDER"sv, "NVIDIA_VISIBLE_DEVICES"sv,
    "NVIDIA_TF32_OVERRIDE"sv, "CUBLAS_WORKSPACE_CONFIG"sv, "CUDA_AUTO_BOOST"sv,
    "CUDA_CACHE_DISABLE"sv, "CUDA_CACHE_MAXSIZE"sv, "CUDA_DEVICE_MAX_CONNECTIONS"sv,
    "CUDA_DEVICE_MAX_COPY_CONNECTIONS"sv,
    "CUDA_DEVICE_DEFAULT_PERSISTING_L2_CACHE_PERCENTAGE_LIMIT"sv, "CUDA_DISABLE_JIT"sv,
    "CUDA_DISABLE_PERF_BOOST"sv, "CUDA_DISABLE_PTX_JIT"sv, "CUDA_FORCE_JIT"sv,
    "CUDA_FORCE_PRELOAD_LIBRARIES"sv, "CUDA_FORCE_PTX_JIT"sv, "CUDA_GRAPHS_USE_NODE_PRIORITY"sv,
    "CUDA_LAUNCH_BLOCKING"sv, "CUDA_MANAGED_FORCE_DEVICE_ALLOC"sv, "CUDA_MODULE_DATA_LOADING"sv,
    "CUDA_MODULE_LOADING"sv, "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE"sv, "CUDA_MPS_CLIENT_PRIORITY"sv,
    "CUDA_MPS_PINNED_DEVICE_MEM_LIMIT"sv, "CUDA_SCALE_LAUNCH_QUEUES"sv};

// A job starts in another folder, so these are made absolute.
constexpr std::array path_variables{
    "CUDA_HOME"sv,         "CUDA_PATH"sv,        "CUDA_CACHE_PATH"sv, "CUDA_MPS_PIPE_DIRECTORY"sv,
    "GPUSWEEP_CACHE"sv,    "GPUSWEEP_SYSROOT"sv, "XDG_CACHE_HOME"sv,  "TMPDIR"sv,
    "GPUSWEEP_LOCK_DIR"sv, "SLURM_CONF"sv};

// These too, unless they are bare names, which are searched for.
constexpr std::array program_variables{"CC"sv,
                                       "CXX"sv,
                                       "CUDACXX"sv,
                                       "CUDAHOSTCXX"sv,
                                       "NVCC_CCBIN"sv,
                                       "GPUSWEEP_CUPTI"sv,
                                       "GPUSWEEP_NVRTC"sv,
                                       "GPUSWEEP_DRIVER"sv};

}  // namespace

std::vector<std::string> pass_on_environment(daily_job& job) {
  std::vector<std::string> left_out;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    const std::size_t equals = variable.find('=');
    if (equals == std::string_view::npos) continue;
    const std::string name(variable.substr(0, equals));
    const std::string value(variable.substr(equals + 1));
    const auto is_among = [&](const auto& names) { return std::ranges::count(names, name) > 0; };

    const bool is_program = is_among(program_variables);
    if (is_program || is_among(path_variables) || is_among(plain_variables)) {
      const bool is_path = is_program ? value.find('/') < value.find(' ')
                                      : is_among(path_variables) && !value.empty();
      // An empty value counts too: CUDA_VISIBLE_DEVICES then hides every device.
      job.environment[name] = is_path ? std::filesystem::absolute(value).string() : value;
    } else if ((name.starts_with("CUDA_") || name.starts_with("GPUSWEEP_")) &&
               name != "GPUSWEEP_DB") {  // the command names the database
      left_out.push_back(name);
    }
  }
  std::ranges::sort(left_out);
  return left_out;
}

}  // namespace gpusweep
