#include "exchange/traces/nsight_names.hpp"

#include <fmt/format.h>
#include <algorithm>

namespace gpusweep::traces {
namespace {

// A file may have a text or a backtrace of its own for each of millions of events.
constexpr std::size_t most_remembered_names = 100'000;

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view each) { return text.starts_with(each); });
}

bool is_cuda_library(std::string_view module) {
  if (module.starts_with("lib")) module.remove_prefix(3);
  return (module.find(".so") != std::string_view::npos || module.ends_with(".dll")) &&
         starts_with_any(module, {"cuda.", "cudart", "nvcuda", "nvidia-", "cupti", "ToolsInjection",
                                  "nvToolsExt", "nvrtc", "cublas", "cudnn", "cufft", "curand",
                                  "cusolver", "cusparse", "cutensor", "npp", "nccl", "nvjpeg"});
}

// The runtime is most often linked into the program, as are the stubs that nvcc writes.
bool is_cuda_function(std::string_view function) {
  for (const std::string_view result : {"cudaError ", "cudaError_t "}) {
    if (function.starts_with(result)) function.remove_prefix(result.size());
  }
  const bool is_api = function.size() > 4 && function.starts_with("cuda") && function[4] >= 'A' &&
                      function[4] <= 'Z';
  return is_api || function.find("__device_stub_") != std::string_view::npos ||
         starts_with_any(function, {"__cuda", "cudart::", "libcudart_static_"});
}

std::string without_parameters(const std::string& symbol) {
  const std::size_t closing = symbol.rfind(')');
  if (closing == std::string::npos) return symbol;
  if (const std::string rest = symbol.substr(closing + 1); !rest.empty() && rest != " const")
    return symbol;
  int depth = 0;
  for (std::size_t at = closing; at > 0; --at) {
    if (symbol[at] == ')') ++depth;
    if (symbol[at] == '(' && --depth == 0) return symbol.substr(0, at);
  }
  return symbol;
}

// An unresolved symbol is its address, and a module such as "[Max depth]" is none.
std::string own_native_frame(const std::string& symbol, const std::string& path) {
  const std::string module = path.substr(path.find_last_of("/\\") + 1);
  if (module.empty() || module.starts_with('[') || is_cuda_library(module) ||
      is_cuda_function(symbol))
    return {};
  return symbol.empty() ? module : fmt::format("{} in {}", without_parameters(symbol), module);
}

}  // namespace

const std::string& nsight_names::text(std::int64_t id) {
  if (texts_.size() > most_remembered_names) texts_.clear();
  const auto [known, is_new] = texts_.try_emplace(id);
  std::string& value = known->second;
  if (is_new)
    database_->each_with_id("StringIds", id, {"value"}, [&](sql_row& row) { value = row.text(); });
  return value;
}

interned_text nsight_names::place_of(std::int64_t backtrace) {
  if (backtraces_.size() > most_remembered_names) backtraces_.clear();
  const auto [known, is_new] = backtraces_.try_emplace(backtrace);
  interned_text& place = known->second;
  if (!is_new) return place;
  std::int64_t least_depth = std::numeric_limits<std::int64_t>::max();
  database_->each_with_id(
      "CUDA_CALLCHAINS", backtrace, {"stackDepth", "symbol", "module"}, [&](sql_row& row) {
        const std::int64_t depth = row.integer();
        if (depth >= least_depth) return;
        const std::int64_t symbol = row.maybe_integer().value_or(-1);
        const std::int64_t module = row.maybe_integer().value_or(-1);
        const auto [frame, is_new_frame] = frames_.try_emplace({symbol, module});
        if (is_new_frame) {
          const std::string function = text(symbol);
          frame->second = own_native_frame(function, text(module));
        }
        if (frame->second.empty()) return;
        place = frame->second;
        least_depth = depth;
      });
  return place;
}

std::string nvtx_range_name(const std::string& text) {
  return text.substr(
      0, std::min({text.find(", seq = "), text.find(", op_id = "), text.find(", sizes = ")}));
}

}  // namespace gpusweep::traces
