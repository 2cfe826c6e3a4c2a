#include "search/importance.hpp"

#include <cmath>

#include "analysis/statistics.hpp"
#include "search/features.hpp"
#include "search/gaussian_process.hpp"
#include "search/ranks.hpp"

namespace gpusweep::search {
namespace {

constexpr std::size_t most_weighed = 256;
constexpr std::size_t most_varied = 24;

}  // namespace

std::map<std::string, double> importance(const std::vector<value_map>& cells,
                                         const std::vector<double>& figures) {
  std::vector<value_map> chosen;
  std::vector<double> logs;
  for (std::size_t i = 0; i < cells.size(); i += 1 + cells.size() / most_weighed) {
    chosen.push_back(cells[i]);
    logs.push_back(std::log(figures[i]));
  }
  const space tried = space_of(chosen);
  if (tried.dimensions.empty()) return {};
  const features described(tried.dimensions);
  std::vector<float> rows;
  for (const point& each : tried.listed) described.append(each, rows);
  const standardised scaled(logs);
  gaussian_process model(described.weights());
  model.fit(rows, scaled.values, 40);

  std::map<std::string, double> ratios;
  for (std::size_t d = 0; d < tried.dimensions.size(); ++d) {
    std::vector<double> ranges;
    for (point each : std::span(tried.listed).first(std::min(most_varied, chosen.size()))) {
      rows.clear();
      for (each[d] = 0; each[d] < tried.dimensions[d].size(); ++each[d])
        described.append(each, rows);
      const auto [least, most] = std::ranges::minmax(model.predict_mean(rows));
      ranges.push_back(most - least);
    }
    ratios[tried.dimensions[d].front().begin()->first] = std::exp(scaled.spread * median(ranges));
  }
  return ratios;
}

}  // namespace gpusweep::search
