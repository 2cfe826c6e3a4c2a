#include "analysis/trace/time_account.hpp"

#include <map>
#include <unordered_map>

#include "base/sort_by.hpp"

namespace gpusweep {
namespace {

template <class Filter>
interval_set union_of(const trace& recorded, Filter counts) {
  std::vector<time_span> spans;
  for (const trace_event& each : recorded.events) {
    if (counts(each)) spans.push_back({each.start_ns, each.end_ns});
  }
  return interval_set(std::move(spans));
}

double in_us(std::int64_t time_ns) {
  return static_cast<double>(time_ns) / 1e3;
}

}  // namespace

device_activity::device_activity(const trace& recorded)
    : kernels_(union_of(recorded, [](auto& each) { return each.kind == event_kind::kernel; })),
      any_(union_of(recorded, [](auto& each) {
        return each.is_work() || each.kind == event_kind::migration;
      })) {}

time_shares device_activity::shares(time_span whole, time_span main_part) const {
  const auto unused_us = [&](time_span part) {
    return in_us(part.length_ns() - any_.covered_ns(part));
  };
  time_shares made;
  made[time_share::start_up] = unused_us({whole.start_ns, main_part.start_ns});
  made[time_share::kernels] = in_us(kernels_.covered_ns(whole));
  made[time_share::copies] = in_us(any_.covered_ns(whole) - kernels_.covered_ns(whole));
  made[time_share::idle] = unused_us(main_part);
  made[time_share::exit] = unused_us({main_part.end_ns, whole.end_ns});
  return made;
}

std::vector<kernel_total> kernel_totals(const trace& recorded) {
  using size_key = std::pair<std::int64_t, std::int64_t>;
  struct sums {
    std::int64_t launches = 0;
    double time_ns = 0;
  };
  std::vector<std::pair<interned_text, std::map<size_key, sums>>> seen;
  std::unordered_map<const std::string*, std::size_t> positions;
  for (const trace_event& each : recorded.events) {
    if (each.kind != event_kind::kernel) continue;
    const auto [position, is_new] = positions.try_emplace(&each.name.text(), seen.size());
    if (is_new) seen.emplace_back().first = each.name;
    sums& size = seen[position->second].second[{each.blocks, each.threads}];
    ++size.launches;
    size.time_ns += static_cast<double>(each.duration_ns());
  }
  std::vector<kernel_total> all;
  for (const auto& [name, sizes] : seen) {
    kernel_total& made = all.emplace_back();
    made.name = name.text();
    double time_ns = 0;
    for (const auto& [size, sum] : sizes) {
      made.sizes.push_back({size.first, size.second, sum.launches, sum.time_ns / 1e3});
      made.launches += sum.launches;
      time_ns += sum.time_ns;
    }
    made.time_us = time_ns / 1e3;
    sort_by(made.sizes, [](const launch_size& each) { return -each.time_us; });
  }
  sort_by(all, [](const kernel_total& each) { return std::pair(-each.time_us, each.name); });
  return all;
}

}  // namespace gpusweep
