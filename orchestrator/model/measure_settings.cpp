#include "model/measure_settings.hpp"

#include <nlohmann/json.hpp>

namespace gpusweep {

double measure_settings::margin_of(const std::string& metric) const {
  const auto found = metric_margins.find(metric);
  return found == metric_margins.end() ? margin : found->second;
}

std::string measure_settings::to_json() const {
  return nlohmann::json{{"rounds", rounds},
                        {"timeout_ns", timeout.count()},
                        {"min_samples", min_samples},
                        {"max_samples", max_samples},
                        {"budget_ns", budget.count()},
                        {"margin", margin},
                        {"metric_margins", metric_margins},
                        {"trace", trace},
                        {"timeline", timeline}}
      .dump();
}

measure_settings measure_settings::from_json(const std::string& text) {
  const auto json = nlohmann::json::parse(text);
  measure_settings read;
  read.rounds = json.value("rounds", read.rounds);
  read.timeout = std::chrono::nanoseconds(json.value("timeout_ns", read.timeout.count()));
  read.min_samples = json.value("min_samples", read.min_samples);
  read.max_samples = json.value("max_samples", read.max_samples);
  read.budget = std::chrono::nanoseconds(json.value("budget_ns", read.budget.count()));
  read.margin = json.value("margin", read.margin);
  read.metric_margins = json.value("metric_margins", read.metric_margins);
  read.trace = json.value("trace", read.trace);
  read.timeline = json.value("timeline", read.timeline);
  return read;
}

}  // namespace gpusweep
