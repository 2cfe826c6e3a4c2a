#include "analysis/parts.hpp"

#include "model/results/part.hpp"

namespace gpusweep {
namespace {

std::optional<double> value_in(const cell_record& cell, std::string_view name) {
  const result* found = cell.find(name);
  return found != nullptr && found->total ? std::optional(found->total->value) : std::nullopt;
}

std::vector<part_time> longest_first(std::vector<part_time> all) {
  std::ranges::sort(all, {}, [](const part_time& each) {
    return std::pair(-each.total_us, std::tie(each.whole, each.part));
  });
  return all;
}

std::vector<part_time> changes_between(const std::vector<part_time>& earlier,
                                       const std::vector<part_time>& later) {
  if (earlier.empty() || later.empty()) return {};
  std::map<std::pair<std::string, std::string>, double> changes;
  for (const part_time& each : earlier) changes[{each.whole, each.part}] -= each.total_us;
  for (const part_time& each : later) changes[{each.whole, each.part}] += each.total_us;
  return longest_first(transformed(changes, [](const auto& each) {
    return part_time{each.first.first, each.first.second, each.second};
  }));
}

std::vector<part_time> copies_and_waits_of(const cell_record& cell) {
  std::vector<part_time> all;
  for (const auto& [measured, total, rounds] : cell.results) {
    const std::string_view whole = whole_of(measured.name);
    if (total && (whole == copy_time_metric || whole == wait_time_metric))
      all.push_back({std::string(whole), std::string(part_of(measured.name)), total->value});
  }
  return all;
}

}  // namespace

std::vector<part_time> part_times_of(const cell_record& cell) {
  std::vector<part_time> all;
  for (const auto& [measured, total, rounds] : cell.results) {
    const std::string_view part = part_of(measured.name);
    const std::string_view whole = whole_of(measured.name);
    if (part.empty() || whole == summed_time_metric || !total || measured.unit != "us" ||
        measured.decides || !value_in(cell, whole))
      continue;
    // The typical launch says nothing of the others, which may be of another size.
    const bool is_one_of_many =
        value_in(cell, metric_of_part(launch_count_metric, part)).value_or(1) != 1;
    const auto summed = value_in(cell, metric_of_part(summed_time_metric, part));
    if (is_one_of_many && !summed) return {};
    all.push_back({std::string(whole), std::string(part), summed.value_or(total->value)});
  }
  return longest_first(std::move(all));
}

std::vector<part_time> part_changes(const cell_record& before, const cell_record& after) {
  return changes_between(part_times_of(before), part_times_of(after));
}

std::vector<part_time> changes_with_copies_and_waits(const cell_record& before,
                                                     const cell_record& after) {
  std::vector<part_time> all = part_changes(before, after);
  const std::vector<part_time> others =
      changes_between(copies_and_waits_of(before), copies_and_waits_of(after));
  std::ranges::copy_if(others, std::back_inserter(all),
                       [](const part_time& each) { return each.whole == copy_time_metric; });
  double work_us = 0;
  for (const part_time& each : all) work_us += each.total_us;
  std::ranges::copy_if(others, std::back_inserter(all), [&](const part_time& each) {
    return each.whole == wait_time_metric && std::abs(each.total_us) > 2 * std::abs(work_us);
  });
  return longest_first(std::move(all));
}

}  // namespace gpusweep
