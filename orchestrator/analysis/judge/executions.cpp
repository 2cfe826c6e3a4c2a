#include "analysis/judge/executions.hpp"

#include "analysis/summary.hpp"
#include "base/transformed.hpp"

namespace gpusweep {
namespace {

// It has one sample for each execution.
constexpr const char* wall_time_metric = "wall_time";

const result* wall_time_beside(const result& measured, const cell_record& cell) {
  const result* wall = cell.find(wall_time_metric);
  const bool fits = wall != nullptr && wall->total && wall->rounds.size() == measured.rounds.size();
  return fits ? wall : nullptr;
}

}  // namespace

bool is_judged_by_samples(const metric& measured) {
  return measured.is_printed() || measured.name == wall_time_metric;
}

std::vector<double> executions_of(const result& measured, const cell_record& cell) {
  const result* wall = wall_time_beside(measured, cell);
  if (wall == nullptr || !wall->total) return {};
  // Pruning may have left only the number of all samples.
  const double usual =
      static_cast<double>(wall->total->samples) / static_cast<double>(wall->rounds.size());
  return transformed(wall->rounds, [&](const round_record& each) {
    return each.samples.empty() ? std::max(1.0, usual) : static_cast<double>(each.samples.size());
  });
}

std::vector<std::vector<double>> figures_by_execution(const result& measured,
                                                      const cell_record& cell) {
  const result* wall = wall_time_beside(measured, cell);
  if (wall == nullptr || !is_judged_by_samples(measured.measured)) return {};
  std::vector<std::vector<double>> all;
  for (std::size_t i = 0; i < measured.rounds.size(); ++i) {
    const std::span samples(measured.rounds[i].samples);
    const std::size_t executions = wall->rounds[i].samples.size();
    if (executions == 0 || samples.empty() || samples.size() % executions != 0) return {};
    const std::size_t each = samples.size() / executions;
    std::vector<double>& figures = all.emplace_back();
    for (std::size_t first = 0; first < samples.size(); first += each)
      figures.push_back(typical_of(samples.subspan(first, each), measured.measured.summary));
  }
  return all;
}

}  // namespace gpusweep
