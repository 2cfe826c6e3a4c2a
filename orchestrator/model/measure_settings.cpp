#include "model/measure_settings.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

#include "base/quantity.hpp"
#include "model/cell.hpp"
#include "model/results/part.hpp"

namespace gpusweep {

std::string sampling_plan::text() const {
  return fmt::format("{} to {} samples within {}{}", min_samples, max_samples,
                     duration_text(budget), is_brief.value_or(false) ? ", brief" : "");
}

double measure_settings::margin_of(const std::string& metric, std::string_view cell) const {
  const value_map values = parse_settings(cell_margins.empty() ? "" : cell);
  const auto matches = [&](const auto& wanted) { return std::ranges::includes(values, wanted); };
  for (const auto& each : std::views::reverse(cell_margins)) {
    if ((each.metric.empty() || each.metric == metric || each.metric == whole_of(metric)) &&
        std::ranges::any_of(each.cells, matches))
      return each.margin;
  }
  auto found = metric_margins.find(metric);
  if (found == metric_margins.end()) found = metric_margins.find(std::string(whole_of(metric)));
  return found == metric_margins.end() ? margin : found->second;
}

bool measure_settings::takes(std::string_view pass_name) const {
  const auto found = passes.find(pass_name);
  return found != passes.end()
             ? found->second
             : std::ranges::find(all_passes(), pass_name, &pass::name)->is_default();
}

void measure_settings::settle_plan() {
  if (sampling.is_brief) return;
  const measure_settings usual;
  const auto is_narrow = [&](double given) { return given < usual.margin; };
  sampling.is_brief = rounds >= usual.rounds && sampling == usual.sampling && !is_narrow(margin) &&
                      std::ranges::none_of(metric_margins | std::views::values, is_narrow) &&
                      std::ranges::none_of(cell_margins, is_narrow, &cell_margin::margin);
}

std::string measure_settings::to_json() const {
  nlohmann::json json{{"rounds", rounds},
                      {"timeout_ns", timeout.count()},
                      {"min_samples", sampling.min_samples},
                      {"max_samples", sampling.max_samples},
                      {"budget_ns", sampling.budget.count()},
                      {"margin", margin},
                      {"metric_margins", metric_margins}};
  for (const pass& each : all_passes()) {
    // One that serves only some plugins isn't known to be taken.
    const bool is_known = each.serves.empty() &&
                          (each.unstated == pass::extent::never || each.unstated == each.taken);
    if (is_known || passes.contains(each.name)) json[std::string(each.name)] = takes(each.name);
  }
  for (const auto& [cells, metric, share] : cell_margins)
    json["cell_margins"].push_back({{"cells", cells}, {"metric", metric}, {"margin", share}});
  // Earlier releases can't read a plan without `one_stream`.
  if (sampling.is_brief) json["plan"] = {{"brief", *sampling.is_brief}, {"one_stream", true}};
  return json.dump();
}

measure_settings measure_settings::from_json(const std::string& text) {
  const auto json = nlohmann::json::parse(text);
  measure_settings read;
  read.rounds = json.value("rounds", read.rounds);
  read.timeout = std::chrono::nanoseconds(json.value("timeout_ns", read.timeout.count()));
  sampling_plan& plan = read.sampling;
  plan.min_samples = json.value("min_samples", plan.min_samples);
  plan.max_samples = json.value("max_samples", plan.max_samples);
  plan.budget = std::chrono::nanoseconds(json.value("budget_ns", plan.budget.count()));
  read.margin = json.value("margin", read.margin);
  read.metric_margins = json.value("metric_margins", read.metric_margins);
  for (const auto& each : json.value("cell_margins", nlohmann::json::array())) {
    cell_margin& made = read.cell_margins.emplace_back();
    each.at("cells").get_to(made.cells);
    each.at("metric").get_to(made.metric);
    each.at("margin").get_to(made.margin);
  }
  if (json.contains("plan")) plan.is_brief = json.at("plan").at("brief").get<bool>();
  for (const pass& each : all_passes()) {
    if (const auto stated = json.find(std::string(each.name)); stated != json.end())
      read.passes.emplace(each.name, stated->get<bool>());
  }
  return read;
}

}  // namespace gpusweep
