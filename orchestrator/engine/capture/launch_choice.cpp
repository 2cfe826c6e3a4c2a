#include "engine/capture/launch_choice.hpp"

#include <fmt/format.h>
#include <fnmatch.h>
#include <ranges>

#include "base/error.hpp"
#include "base/sort_by.hpp"
#include "base/text.hpp"
#include "protocol/records.hpp"
#include "protocol/trace.hpp"
#include "support/mangled_names.hpp"

namespace gpusweep {
namespace {

using launch_list = std::vector<const traced_launch*>;

std::int64_t time_of(const traced_launch* launch) {
  return launch->end_ns - launch->start_ns;
}

double total_time_of(const launch_list& launches) {
  double total = 0;
  for (const traced_launch* each : launches) total += static_cast<double>(time_of(each));
  return total;
}

// A first launch is cold, and often has other data. Of those that take about the median time, the
// middle one has data that the program has had time to work on.
const traced_launch* typical_among(const launch_list& all) {
  launch_list later(all.begin() + (all.size() > 1 ? 1 : 0), all.end());
  launch_list by_time = later;
  sort_by(by_time, time_of);
  const std::int64_t median_ns = time_of(by_time[(by_time.size() - 1) / 2]);
  std::erase_if(later, [&](const traced_launch* each) {
    return 100 * std::abs(time_of(each) - median_ns) > median_ns;
  });
  return later[(later.size() - 1) / 2];
}

chosen_launch choice_of(const traced_launch* launch, const launch_list& of_kernel,
                        const traced_launches& traced) {
  const auto is_alike = [&](const traced_launch* each) {
    return each->process == launch->process && each->blocks == launch->blocks &&
           each->threads == launch->threads;
  };
  const auto overlaps = [&](const traced_launch& each) {
    return &each != launch && each.start_ns < launch->end_ns && launch->start_ns < each.end_ns;
  };
  return {launch->blocks, launch->threads,
          std::count_if(of_kernel.begin(), std::ranges::find(of_kernel, launch), is_alike),
          time_of(launch), std::ranges::none_of(traced.all, overlaps)};
}

chosen_kernel launches_of(const launch_list& all, const traced_launches& traced,
                          std::optional<std::int64_t> number) {
  chosen_kernel made{traced.names[all.front()->kernel], 0, {}, 0};
  if (number) {
    if (*number <= std::ssize(all))
      made.launches = {choice_of(all[static_cast<std::size_t>(*number - 1)], all, traced)};
    return made;
  }
  std::map<std::pair<std::int64_t, std::int64_t>, launch_list> by_size;
  for (const traced_launch* each : all) by_size[{each->blocks, each->threads}].push_back(each);
  std::multimap<double, const launch_list*, std::greater<>> by_time;
  for (const auto& [size, launches] : by_size) by_time.emplace(total_time_of(launches), &launches);
  for (const auto& [time, launches] : by_time | std::views::take(most_captured_sizes))
    made.launches.push_back(choice_of(typical_among(*launches), all, traced));
  made.sizes_left_out = by_time.size() - made.launches.size();
  return made;
}

}  // namespace

traced_launches launches_in(const std::string& records) {
  using protocol::record_kind;
  traced_launches made;
  std::map<std::string, std::size_t> numbers;
  protocol::record_reader outer(records);
  std::size_t process = 0;
  for (protocol::record part; outer.next(part); ++process) {
    if (part.kind != record_kind::process) continue;
    std::vector<std::string> texts{""};
    protocol::record_reader inner(part.text);
    for (protocol::record each; inner.next(each);) {
      if (each.kind == record_kind::text) texts.push_back(each.text);
      if (each.kind != record_kind::event ||
          each.type != static_cast<int>(protocol::event_kind::kernel))
        continue;
      const auto [known, is_new] =
          numbers.try_emplace(texts.at(static_cast<std::size_t>(each.name)), numbers.size());
      if (is_new) made.names.push_back(known->first);
      made.all.push_back({known->second, process, each.request, each.size, each.detail,
                          each.start_ns, each.end_ns});
    }
  }
  // The kernels of a graph share their request.
  sort_by(made.all, [](const traced_launch& each) {
    return std::tuple(each.process, each.request, each.start_ns);
  });
  return made;
}

std::vector<chosen_kernel> choose_launches(const traced_launches& traced,
                                           const std::string& pattern,
                                           std::optional<std::int64_t> number) {
  std::vector<launch_list> by_kernel(traced.names.size());
  for (const traced_launch& each : traced.all) by_kernel[each.kernel].push_back(&each);
  std::multimap<double, const launch_list*, std::greater<>> by_time;
  double total_ns = 0;
  for (const launch_list& each : by_kernel)
    total_ns += by_time.emplace(total_time_of(each), &each)->first;
  std::vector<chosen_kernel> chosen;
  std::vector<std::string> seen;
  double share = 0;
  for (const auto& [time_ns, launches] : by_time) {
    const std::string name = sdk::function_name(traced.names[launches->front()->kernel]).whole;
    if (seen.size() < most_captured_kernels)
      seen.push_back(fmt::format("{:.80} ({})", name, launches->size()));
    const bool is_wanted = pattern.empty()
                               ? share < 0.9
                               : fnmatch(('*' + pattern + '*').c_str(), name.c_str(), 0) == 0;
    if (!is_wanted || chosen.size() == most_captured_kernels) continue;
    chosen_kernel next = launches_of(*launches, traced, number);
    next.share = time_ns / std::max(total_ns, 1.0);
    share += next.share;
    if (!next.launches.empty()) chosen.push_back(std::move(next));
  }
  if (!chosen.empty()) return chosen;
  throw input_error(
      fmt::format("no launch matches. These kernels ran, with their numbers of launches: {}{}",
                  join(seen, ", "), by_time.size() > seen.size() ? ", and more" : ""));
}

}  // namespace gpusweep
