#include "exchange/traces/cupti_terms.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "support/mangled_names.hpp"

namespace gpusweep::traces {
namespace {

std::int64_t in_range(std::int64_t value, std::int64_t least, std::int64_t most,
                      std::string_view what) {
  if (value < least || value > most)
    throw input_error(fmt::format("{} is no possible {}", value, what));
  return value;
}

std::int64_t product_of(const launch_extent& extent, std::int64_t most, std::string_view what) {
  std::int64_t product = 1;
  for (const std::int64_t each : extent)
    product *= in_range(each, 0, most / std::max<std::int64_t>(product, 1), what);
  return product;
}

}  // namespace

trace_event call_named(std::string_view name) {
  const std::string function(name.substr(0, name.find('_', name.find_first_not_of('_'))));
  return {protocol::kind_of_call(function), function, 0, 0};
}

trace_event kernel_named(const std::string& name) {
  return {event_kind::kernel, name.empty() ? "kernel" : sdk::demangled(name), 0, 0};
}

trace_event overhead_named(const std::string& name) {
  const std::string folded = fold(name);
  const auto has = [&](const char* part) { return folded.find(part) != std::string::npos; };
  if (has("command_buffer_full")) return {event_kind::full_queue, name, 0, 0};
  if (has("compiler") || has("jit") || has("module_loading") || has("function_loading"))
    return {event_kind::compilation, name, 0, 0};
  return {event_kind::overhead, name, 0, 0};
}

void set_times(trace_event& event, std::int64_t start_ns, std::int64_t end_ns) {
  event.start_ns = in_range(start_ns, -most_file_time_ns, most_file_time_ns, "time in ns");
  event.end_ns = in_range(std::max(start_ns, end_ns), start_ns, most_file_time_ns, "time in ns");
}

void set_launch(trace_event& kernel, const launch_extent& grid, const launch_extent& block) {
  kernel.blocks = product_of(grid, std::int64_t{1} << 42U, "size of this grid");
  kernel.threads = static_cast<std::int32_t>(product_of(block, 65536, "size of this block"));
}

std::int64_t checked_bytes(std::int64_t bytes) {
  return in_range(bytes, 0, std::int64_t{1} << 42U, "number of bytes");
}

std::int32_t checked_id(std::int64_t id, std::string_view of_what) {
  return static_cast<std::int32_t>(
      in_range(id, 0, std::numeric_limits<std::int32_t>::max(), of_what));
}

}  // namespace gpusweep::traces
