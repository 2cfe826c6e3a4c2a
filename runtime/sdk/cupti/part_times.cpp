#include "sdk/cupti/part_times.hpp"

#include <map>

#include "support/intervals.hpp"
#include "support/part_name.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// The stage of each kernel, or nothing if they don't fit.
std::vector<std::string> stages_of(const std::vector<trace_event>& kernels,
                                   const std::vector<std::string>& stages) {
  std::vector<std::string> all;
  std::map<std::int64_t, std::size_t> next_on_stream;
  std::map<std::size_t, protocol::interned_text> kernel_of_stage;
  for (const trace_event& each : kernels) {
    std::size_t& next = next_on_stream[each.stream];
    if (kernel_of_stage.insert(std::make_pair(next, each.name)).first->second != each.name)
      return {};
    all.push_back(stages[next]);
    next = (next + 1) % stages.size();
  }
  for (const auto& each : next_on_stream) {
    if (each.second != 0) return {};
  }
  return all;
}

}  // namespace

std::vector<std::string> parts_of(const std::vector<trace_event>& kernels, std::size_t in_run,
                                  const part_naming& naming) {
  std::vector<std::string> all;
  if (!naming.stages.empty())
    return in_run % naming.stages.size() == 0 ? stages_of(kernels, naming.stages) : all;
  for (std::size_t i = 0; naming.by_kernel && i < kernels.size(); ++i)
    all.push_back(part_name_of(kernels[i].name.text()));
  return all;
}

std::vector<part_samples> part_times(const std::vector<trace_event>& kernels, std::size_t in_run,
                                     const part_naming& naming) {
  const std::vector<std::string> parts = parts_of(kernels, in_run, naming);
  std::map<std::string, std::vector<double>> times_us;
  for (std::size_t first = 0; first + in_run <= parts.size(); first += in_run) {
    // From the run's start, since a double can't hold the tracer's clock to the nanosecond.
    const auto microseconds_at = [&](std::int64_t time) {
      return static_cast<double>(time - kernels[first].start_ns) / 1e3;
    };
    std::map<std::string, std::vector<interval>> spans;
    for (std::size_t i = first; i < first + in_run; ++i)
      spans[parts[i]].push_back(
          {microseconds_at(kernels[i].start_ns), microseconds_at(kernels[i].end_ns)});
    for (const auto& each : spans) times_us[each.first].push_back(covered(each.second));
  }
  std::vector<part_samples> all;
  for (const std::string& name : parts) {
    if (times_us.count(name) != 0) all.push_back({name, times_us[name]});
    times_us.erase(name);
  }
  return all;
}

}  // namespace sdk
}  // namespace gpusweep
