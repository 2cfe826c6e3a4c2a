#include <fmt/format.h>

#include "base/sort_by.hpp"
#include "explain/rules.hpp"
#include "model/readable.hpp"
#include "search/importance.hpp"

namespace gpusweep::rules {
namespace {

constexpr std::size_t fewest_tries = 10;
constexpr double least_that_matters = 1.05;

}  // namespace

outcome parameters_that_matter(const experiment_results& cells, const search_record& search) {
  cell_group tried;
  for (const measured_cell& each : cells.cells()) {
    if (search.holds(each.settings()) && each.value(search.metric).value_or(0) > 0)
      tried.push_back(&each);
  }
  if (tried.size() < fewest_tries) return std::nullopt;
  const auto figure = [&](const measured_cell* each) { return *each->value(search.metric); };
  sort_by(tried, figure);
  if (search.better == direction::higher) std::ranges::reverse(tried);

  std::multimap<double, std::string, std::greater<>> ranked;
  for (const auto& [name, ratio] :
       search::importance(transformed(tried, &measured_cell::settings), transformed(tried, figure)))
    ranked.emplace(ratio, name);
  std::vector<std::string> weighty;
  std::vector<std::string> idle;
  for (const auto& [ratio, name] : ranked) {
    if (ratio < least_that_matters) idle.push_back(name);
    if (ratio >= least_that_matters) weighty.push_back(fmt::format("{} ({:.2g}x)", name, ratio));
  }
  return finding{
      "tuned_parameters",
      weighty.empty()
          ? fmt::format("In {}, no parameter matters to {}.", search.title(), search.metric)
          : fmt::format("In {}, what matters most to {} is {}.", search.title(), search.metric,
                        join(weighty, ", then ")),
      fmt::format("A ratio is a parameter's worst value over its best, with all else equal. It is "
                  "an estimate, by a model of the {} cells that were tried.",
                  tried.size()),
      idle.empty() ? "If a winner's value is at the end of its axis, extend that axis."
                   : fmt::format("A search would be shorter without {}.", join(idle, " and ")),
      {figure_of(*tried.front(), search.metric), figure_of(*tried.back(), search.metric)}};
}

}  // namespace gpusweep::rules
