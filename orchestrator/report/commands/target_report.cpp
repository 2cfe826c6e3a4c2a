#include "report/commands/target_report.hpp"

#include <fmt/format.h>

namespace gpusweep {
namespace {

std::string route_to(const target& where) {
  if (where.slurm) return where.ssh.empty() ? "slurm" : "slurm on " + where.ssh;
  return where.ssh.empty() ? "local" : "ssh " + where.ssh;
}

raw_json flag(bool value) {
  return {value ? "true" : "false"};
}

raw_json hazards_json(const std::vector<timing_hazard>& all) {
  const auto objects = transformed(all, [](const timing_hazard& each) {
    return fmt::format(R"({{"kind":{},"problem":{},"fix":{}}})", json_quote(each.kind),
                       json_quote(each.problem), json_quote(each.fix));
  });
  return {"[" + join(objects, ",") + "]"};
}

table exact_rows(std::span<const probe_result> targets) {
  table rows{{"target", "route", "state", "reachable", "deployed", "device", "board",
              "compute_capability", "driver", "toolkit", "power_mode", "sm_clock_mhz",
              "temperature_c", "supports", "lacks", "spoilers", "detail"},
             {}};
  for (const probe_result& each : targets) {
    const bool reachable = each.state != target_state::unreachable;
    auto& row = rows.rows.emplace_back();
    row = {each.where.name, route_to(each.where), name_of(each.state), flag(reachable),
           reachable ? field(flag(each.state < target_state::stale)) : field()};
    for (const char* key : {"device", "board", "compute_capability", "driver", "toolkit"})
      row.push_back(maybe(fact_or_empty(each.facts, key)));
    row.insert(row.end(),
               {maybe(each.sensors.power_mode), maybe(each.sensors.sm_clock_mhz),
                maybe(each.sensors.temperature_c), maybe(fact_or_empty(each.facts, "supports")),
                maybe(fact_or_empty(each.facts, "lacks")), hazards_json(each.hazards),
                maybe(each.detail)});
  }
  return rows;
}

void print_findings(std::ostream& out, const probe_result& of, format style) {
  std::vector<std::string> lines;
  if (!of.detail.empty()) lines.push_back(of.detail);
  for (const char* key : {"supports", "lacks"}) {
    if (!fact_or_empty(of.facts, key).empty())
      lines.push_back(fmt::format("{}: {}", key, fact_or_empty(of.facts, key)));
  }
  for (const timing_hazard& each : of.hazards)
    lines.push_back(fmt::format("{}. Fix: {}", each.problem, each.fix));
  if (!of.hazards.empty() && !of.where.before.empty())
    lines.emplace_back("its `before` wasn't run, and may see to that");
  if (!lines.empty()) print_heading(out, of.where.name, style);
  for (const std::string& line : lines) print_note(out, "  " + line, style);
}

}  // namespace

void print_targets(std::ostream& out, std::span<const probe_result> targets, format style) {
  if (!is_for_people(style)) {
    print_table(out, exact_rows(targets), style);
    return;
  }
  table rows{{"target", "route", "state", "device", "CUDA", "power mode", "clock (MHz)",
              "temperature (C)"},
             {}};
  for (const probe_result& each : targets) {
    rows.rows.push_back({each.where.name, route_to(each.where), name_of(each.state),
                         maybe(fact_or_empty(each.facts, "device")),
                         maybe(fact_or_empty(each.facts, "toolkit")),
                         maybe(each.sensors.power_mode), maybe(each.sensors.sm_clock_mhz),
                         maybe(each.sensors.temperature_c)});
  }
  drop_empty_columns(rows);
  print_table(out, rows, style);
  for (const probe_result& each : targets) print_findings(out, each, style);
}

}  // namespace gpusweep
