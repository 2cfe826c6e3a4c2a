#include <fmt/format.h>

#include "analysis/parts.hpp"
#include "explain/rules.hpp"
#include "model/readable.hpp"
#include "model/results/part.hpp"

namespace gpusweep::rules {
namespace {

// The slowest and the fastest of the group, if both have parts and differ clearly.
std::optional<contrast> widest_in(const cell_group& group, const std::string& whole) {
  cell_group measured = group;
  std::erase_if(measured, [&](const measured_cell* each) {
    return !each->value(whole) || part_times_of(each->record()).empty();
  });
  if (measured.size() < 2) return std::nullopt;
  std::ranges::sort(measured, {}, [&](const auto* each) { return *each->value(whole); });
  return exceeds(*measured.back(), *measured.front(), whole, 1.1);
}

void add_figure(finding& to, const measured_cell& cell, const part_time& part) {
  for (const std::string_view whole :
       {summed_time_metric, std::string_view(part.whole), launch_count_metric}) {
    const std::string name = metric_of_part(whole, part.part);
    if (cell.find(name) != nullptr) to.proof.push_back(figure_of(cell, name));
  }
}

}  // namespace

outcome moved_part(const experiment_results& cells) {
  std::string whole;
  std::set<std::string> parameters;
  for (const measured_cell& each : cells.cells()) {
    const std::vector<part_time> parts = part_times_of(each.record());
    if (parts.size() < 2) continue;
    whole = parts.front().whole;
    for (const auto& [name, value] : each.settings()) parameters.insert(name);
  }
  std::optional<contrast> found;
  std::string axis;
  for (const std::string& name : parameters) {
    for (const cell_group& group : cells.groups({name})) {
      const std::optional<contrast> widest = widest_in(group, whole);
      if (widest && (!found || widest->ratio() > found->ratio())) axis = name;
      keep_strongest(found, widest);
    }
  }
  if (!found) return std::nullopt;
  const part_time most = part_changes(found->lesser->record(), found->greater->record()).front();
  const double gap = found->proof.value - found->proof.base;
  if (most.total_us < gap / 2) return std::nullopt;

  finding made{"moved_part",
               fmt::format("{} is {} as long with {} as with {}, and the part that moved is {}.",
                           whole, found->times(), found->greater->values_of({axis}),
                           found->lesser->values_of({axis}), most.part),
               fmt::format("It takes {} longer, and the whole {}.", readable(most.total_us, "us"),
                           readable(gap, "us")),
               fmt::format("See how that part depends on {}.", axis),
               {found->proof}};
  for (const measured_cell* each : {found->greater, found->lesser}) add_figure(made, *each, most);
  return made;
}

outcome largest_part(const experiment_results& cells) {
  outcome found;
  double largest = 0.6;
  for (const measured_cell& each : cells.cells()) {
    const std::vector<part_time> parts = part_times_of(each.record());
    double sum = 0;
    for (const part_time& one : parts) sum += one.total_us;
    // A program's total also has the kernels that were too short to be listed.
    if (!parts.empty() && each.value(launch_count_metric))
      sum = std::max(sum, *each.value(parts.front().whole));
    if (parts.size() < 2 || parts.front().total_us <= largest * sum) continue;
    const part_time& first = parts.front();
    largest = first.total_us / sum;
    found =
        finding{"largest_part",
                fmt::format("{} takes {} of the time of {}.", first.part,
                            readable(100 * largest, "%"), counted(parts.size(), "part")),
                fmt::format("The others take {} together, and it takes {}.",
                            readable(sum - first.total_us, "us"), readable(first.total_us, "us")),
                "Work on that part first.",
                {figure_of(each, first.whole)}};
    add_figure(*found, each, first);
  }
  return found;
}

}  // namespace gpusweep::rules
