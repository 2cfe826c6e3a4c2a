#include <fmt/format.h>

#include "base/sort_by.hpp"
#include "explain/rules.hpp"
#include "model/readable.hpp"

namespace gpusweep::rules {
namespace {

// In percent. Even an idle host is sometimes late.
constexpr double most_misses = 1;

// Rates that are closer are equal, and then the simpler isolation is the cheaper.
constexpr double least_gain = 1.03;

double misses_of(const measured_cell* cell) {
  return *cell->value("deadline_misses");
}

std::string isolation_of(const measured_cell& cell) {
  return cell.values_of({"isolation", "partition_sms"});
}

const measured_cell* cheapest_of(cell_group meeting) {
  const auto rate = [](const measured_cell* each) {
    return each->value("neighbour_rate").value_or(0);
  };
  const double highest = rate(std::ranges::max(meeting, {}, rate));
  std::erase_if(meeting, [&](const auto* each) { return rate(each) * least_gain < highest; });
  const std::array simplest_first{"stream", "priority", "process", "partition"};
  return std::ranges::min(meeting, {}, [&](const measured_cell* each) {
    return std::ranges::find(simplest_first, each->text("isolation")) - simplest_first.begin();
  });
}

finding choose_among(cell_group all, const std::string& setting) {
  sort_by(all, misses_of);
  const measured_cell& worst = *all.back();
  cell_group meeting = all;
  std::erase_if(meeting, [](const auto* each) { return misses_of(each) > most_misses; });
  finding made{
      "isolation",
      "",
      misses_of(&worst) > most_misses
          ? "A block that has started isn't interrupted, so a frame waits for the neighbour's "
            "blocks to end, or for its process's turn. A priority only decides who is next."
          : "The neighbour's blocks end soon enough for every isolation that was tried.",
      "",
      {}};
  const measured_cell& chosen = meeting.empty() ? *all.front() : *cheapest_of(meeting);
  if (meeting.empty()) {
    made.seen = fmt::format(
        "{}no isolation meets the deadline. The nearest, {}, misses it in {} of frames.", setting,
        isolation_of(chosen), readable(misses_of(&chosen), "%"));
    made.advice =
        "Give the neighbour shorter blocks, or the frame more SMs of its own or more time.";
    if (all.size() < 4) made.axis_to_add = "isolation: [stream, priority, process, partition]";
  } else {
    made.seen = fmt::format("{}the cheapest isolation that meets the deadline is {}.", setting,
                            isolation_of(chosen));
    const std::optional<double> share = chosen.value("neighbour_share");
    made.advice =
        share ? fmt::format("Use it: the neighbour keeps {} of its rate.", readable(*share, "%"))
              : "Use it.";
  }
  made.seen.front() = static_cast<char>(std::toupper(made.seen.front()));
  made.proof = {figure_of(chosen, "deadline_misses")};
  if (&worst != &chosen) made.proof.push_back(figure_of(worst, "deadline_misses"));
  return made;
}

}  // namespace

std::vector<finding> isolations(const experiment_results& cells) {
  const std::set<std::string> varied{"isolation", "partition_sms"};
  std::vector<cell_group> groups = cells.groups(varied);
  std::erase_if(groups, [](cell_group& group) {
    std::erase_if(group, [](const measured_cell* each) {
      return !each->value("deadline_misses") || each->is("isolation", {"", "alone"});
    });
    return group.empty();
  });
  std::set<std::string> differing;
  for (const cell_group& group : groups) {
    for (const auto& [name, value] : group.front()->settings()) {
      if (!varied.contains(name) && groups.front().front()->text(name) != value)
        differing.insert(name);
    }
  }
  return transformed(groups, [&](const cell_group& group) {
    return choose_among(
        group, differing.empty() ? "" : "with " + group.front()->values_of(differing) + ", ");
  });
}

}  // namespace gpusweep::rules
