// The pass `trace` over a program. runtime/injection is the other half.
#include <algorithm>
#include <map>

#include "sdk/cupti/tracer.hpp"
#include "sdk/program/inside/recording.hpp"
#include "sdk/program/program.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// A framework launches hundreds of kinds, and each is three series in the database.
const std::size_t most_kernels_recorded = 100;

struct kernel_figures {
  std::int64_t launches = 0;
  std::int64_t total_ns = 0;
  std::vector<double> samples_us;

  void add(const trace_event& event) {
    const bool is_one = event.kind == event_kind::kernel;
    launches += is_one ? 1 : event.count;
    total_ns += event.duration_ns();
    if (is_one) samples_us.push_back(static_cast<double>(event.duration_ns()) / 1e3);
  }
};

void record_kernels(const std::map<std::string, kernel_figures>& by_name, const recorder& out) {
  using named_kernel = std::pair<std::string, kernel_figures>;
  std::vector<named_kernel> kernels(by_name.begin(), by_name.end());
  if (kernels.empty()) throw unsupported("CUPTI saw no kernel of the program");
  std::stable_sort(kernels.begin(), kernels.end(),
                   [](const named_kernel& a, const named_kernel& b) {
                     return a.second.total_ns > b.second.total_ns;
                   });
  double launches = 0;
  double total_ns = 0;
  for (const named_kernel& each : kernels) {
    launches += static_cast<double>(each.second.launches);
    total_ns += static_cast<double>(each.second.total_ns);
  }
  out.record("launches", launches);
  out.record("traced_time", total_ns / 1e3);

  kernels.resize(std::min(kernels.size(), most_kernels_recorded));
  for (const named_kernel& each : kernels) {
    out.record("traced_time:" + each.first, each.second.samples_us);
    out.record("summed_time:" + each.first, static_cast<double>(each.second.total_ns) / 1e3);
    out.record("launches:" + each.first, static_cast<double>(each.second.launches));
  }
}

// Empty for a kernel.
std::string metric_beside_kernels(const trace_event& total) {
  if (total.kind == event_kind::wait) return "traced_wait_time:" + total.name.text();
  if (total.kind == event_kind::copy_to_device) return "traced_copy_time:to_device";
  if (total.kind == event_kind::copy_to_host) return "traced_copy_time:to_host";
  return total.kind == event_kind::other_copy ? "traced_copy_time:other" : "";
}

}  // namespace

void program::trace(const recorder& out) const {
  const std::string traces = options_->text("scratch") + "/trace";
  program_job::command traced = with_injection(job_.run);
  traced.variables.push_back(concat(protocol::trace_directory_variable, '=', traces));
  remove_tree(traces);
  make_directories(traces);
  const execution done = starter_.run(traced, directory_);
  if (!done.failure.empty()) {
    throw unsupported(
        concat("under the tracer, ", traced.arguments[0], ' ', done.failure, done.last_words));
  }
  std::map<std::string, kernel_figures> kernels;
  std::map<std::string, std::int64_t> others_ns;
  for (const std::string& file : matching(traces, "*.trace")) {
    const protocol::trace process = protocol::parse_trace(read_file(file));
    if (!process.failure.empty()) throw unsupported(process.failure);
    for (const trace_event& each : process.events) {
      const std::string metric = metric_beside_kernels(each);
      if (metric.empty()) kernels[each.name.text()].add(each);
      if (!metric.empty()) others_ns[metric] += each.duration_ns();
    }
  }
  record_kernels(kernels, out);
  for (const auto& each : others_ns) out.record(each.first, static_cast<double>(each.second) / 1e3);
}

}  // namespace sdk
}  // namespace gpusweep
