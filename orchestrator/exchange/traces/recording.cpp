#include "exchange/traces/recording.hpp"

#include <fmt/format.h>
#include <map>
#include <ranges>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/utc.hpp"
#include "exchange/traces/cupti_terms.hpp"

namespace gpusweep::traces {
namespace {

constexpr std::chrono::days longest_recording(30);

// Empty if the clock was one that starts with the machine.
std::string utc_of(std::int64_t epoch_ns, std::int64_t since_ns) {
  using namespace std::chrono;
  if (epoch_ns < 0 || epoch_ns > most_file_time_ns) return {};
  const auto time = floor<milliseconds>(nanoseconds(epoch_ns + since_ns));
  if (time < years(30)) return {};
  return fmt::format("{}.{:03}Z", utc_second(floor<seconds>(time)), time.count() % 1000);
}

// The driver reports the pieces of a prefetch without their call, so each gets the latest.
void link_prefetches(std::vector<trace_event>& events) {
  const auto is_piece = [](const trace_event& each) { return each.is_copy() && each.request == 0; };
  if (std::ranges::none_of(events, is_piece)) return;
  std::map<std::pair<std::int32_t, std::int64_t>, std::int64_t> requests;  // by process and start
  for (const trace_event& each : events) {
    if (each.is_on_host() && each.name.text().find("MemPrefetch") != std::string::npos)
      requests[{each.process, each.start_ns}] = each.request;
  }
  for (trace_event& each : events | std::views::filter(is_piece)) {
    const auto next = requests.upper_bound({each.process, each.start_ns});
    if (next != requests.begin() && std::prev(next)->first.first == each.process)
      each.request = std::prev(next)->second;
  }
}

}  // namespace

void recording::add(const trace_event& event) {
  // CUPTI gives zeros where the device had no room for the timestamps.
  if (event.is_work() && event.start_ns == 0 && event.end_ns == 0) {
    ++untimed_;
    return;
  }
  cover(event.start_ns, event.end_ns);
  events_.add(event);
}

void recording::cover(std::int64_t start_ns, std::int64_t end_ns) {
  start_ns_ = std::min(start_ns_, start_ns);
  end_ns_ = std::max(end_ns_, end_ns);
}

void recording::finish(trace_file& file, std::int64_t epoch_ns) const {
  if (untimed_ > 0 && file.recorded.failure.empty())
    file.recorded.failure = "the file has no times for " + counted(untimed_, "event");
  if (end_ns_ < start_ns_) return;
  link_prefetches(file.recorded.events);
  // What happened after the first event that was left out is only partly known.
  const std::int64_t end_ns = events_.left_out() > 0 ? events_.cut_ns() : end_ns_;
  file.end_ns = end_ns - start_ns_;
  file.left_out = events_.left_out();
  file.started_at = utc_of(epoch_ns, start_ns_);
  std::int64_t summed_ns = 0;
  for (trace_event& each : file.recorded.events) {
    each.start_ns -= start_ns_;
    each.end_ns = std::min(each.end_ns, end_ns) - start_ns_;
    summed_ns = std::min(summed_ns + each.duration_ns(), most_file_time_ns);
  }
  const std::chrono::nanoseconds length(file.end_ns);
  if (length > longest_recording || summed_ns == most_file_time_ns)
    throw input_error(fmt::format("its times are garbled: the events span {} days",
                                  std::chrono::floor<std::chrono::days>(length).count()));
}

used_device busiest_device(const std::vector<trace_event>& events) {
  std::map<std::pair<std::int32_t, std::int32_t>, double> busy_ns;
  for (const trace_event& each : events) {
    if (each.is_work())
      busy_ns[{each.process, each.device}] += static_cast<double>(each.duration_ns());
  }
  if (busy_ns.empty()) return {};
  const auto [process, device] =
      std::ranges::max_element(busy_ns, {}, [](const auto& each) { return each.second; })->first;
  return {process, device};
}

fact_map device_facts_of(const std::string& name, std::int64_t sms, std::int64_t threads_per_sm) {
  constexpr std::int64_t most = 65536;
  fact_map facts;
  if (!name.empty()) facts["device"] = name;
  if (sms > 0 && sms <= most) facts["sm_count"] = std::to_string(sms);
  if (threads_per_sm > 0 && threads_per_sm <= most)
    facts["threads_per_sm"] = std::to_string(threads_per_sm);
  return facts;
}

}  // namespace gpusweep::traces
