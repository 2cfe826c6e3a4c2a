#include "report/commands/explanation_report.hpp"

#include <fmt/format.h>

#include "base/unicode.hpp"
#include "model/diagnosis.hpp"
#include "model/readable.hpp"

namespace gpusweep {
namespace {

constexpr std::size_t top_findings = 3;
constexpr std::size_t most_tied_named = 4;
constexpr std::size_t most_placed = 40;

// "with memory=pinned", for a cell that differs from another in that.
std::string difference(const std::string& key, const std::string& from) {
  const value_map own = parse_settings(key);
  value_map other = parse_settings(from);
  std::vector<std::string> parts;
  for (const auto& [name, value] : own) {
    if (other[name] != value) parts.push_back(fmt::format("{}={}", name, value));
  }
  for (const auto& [name, value] : other) {
    if (!own.contains(name)) parts.push_back("the default " + name);
  }
  return "with " + join(parts, ", ");
}

std::string describe(const best_cell& best) {
  std::vector<std::string> tied = best.tied;
  tied.resize(std::min(tied.size(), most_tied_named));
  if (best.tied.size() > tied.size())
    tied.push_back(fmt::format("{} more", best.tied.size() - tied.size()));
  return fmt::format("Best{}: {}, with {} {}{}.", best.work.empty() ? "" : " for " + best.work,
                     best.choice, best.best.metric, readable(best.best.value, best.best.unit),
                     tied.empty() ? "" : ". Tied: " + join(tied, "; "));
}

std::string describe(const axis_effect& effect) {
  return fmt::format("{} (typically {}, at most {})", effect.axis,
                     readable(effect.typical_ratio, "ratio"),
                     readable(*effect.widest.ratio, "ratio"));
}

std::string advice_on_rounds(int rounds) {
  return fmt::format(
      "With {}, only a large difference can be told from noise. Take 5 or more to rank the cells.",
      counted(static_cast<std::size_t>(rounds), "round"));
}

std::string share_text(double percent) {
  return percent > 0 ? readable(percent, "%") : "";
}

void print_roofline(std::ostream& out, const std::vector<placement>& all, const fact_map& facts,
                    format style) {
  if (all.empty()) return;
  table rows{{"cell", "time", "bound by", "memory", "arithmetic", "FLOP/B"}, {}};
  for (const placement& each : std::span(all).first(std::min(all.size(), most_placed))) {
    rows.rows.push_back(
        {each.time.cell, readable(each.time.value, "us"), replace_all(name_of(each.by), "_", " "),
         maybe(share_text(each.memory_share)), maybe(share_text(each.arithmetic_share)),
         each.bytes > 0 && each.flops > 0 ? readable(each.flops / each.bytes, "") : field()});
  }
  drop_empty_columns(rows);
  const auto roof = [&](const char* fact, const char* unit) {
    return readable(std::stod(facts.at(fact)), unit);
  };
  if (style == format::table) out << '\n';
  print_note(out,
             fmt::format("Shares of this device's roofs, which are {} and {}:",
                         roof("roof_bandwidth", "GB/s"), roof("roof_flops", "GFLOP/s")),
             style);
  print_table(out, rows, style);
  if (all.size() > most_placed)
    print_note(out, fmt::format("and {} more, which --format csv has", all.size() - most_placed),
               style);
  if (std::ranges::count(all, bound::unknown, &placement::by) > 0)
    print_note(out,
               "To learn what binds a cell that is `unknown`, add `measure: {counters: true}`.",
               style);
}

void add_row(table& rows, const finding& found) {
  const evidence first = found.proof.empty() ? evidence() : found.proof.front();
  const auto all = transformed(found.proof, [](auto& each) { return json_quote(describe(each)); });
  rows.rows.push_back(
      {found.experiment, found.rule, found.seen, maybe(found.cause), maybe(found.advice),
       maybe(found.axis_to_add), maybe(first.cell), maybe(first.over), maybe(first.metric),
       maybe(first.unit), found.proof.empty() ? field() : field(first.value), maybe(first.ratio),
       maybe(first.ci_low), maybe(first.ci_high), raw_json{"[" + join(all, ",") + "]"}});
}

table table_of_findings(const explanation& found) {
  table rows{{"experiment", "rule", "finding", "cause", "advice", "axis_to_add", "cell", "over",
              "metric", "unit", "value", "ratio", "ci_low", "ci_high", "evidence"},
             {}};
  for (const finding& each : found.findings) add_row(rows, each);
  for (const overview& seen : found.overviews) {
    for (const best_cell& each : seen.best)
      add_row(rows, {"best_cell", describe(each), "", "", {each.best}, "", seen.experiment});
    for (const axis_effect& each : seen.axes)
      add_row(rows, {"axis", describe(each), "", "", {each.widest}, "", seen.experiment});
    for (const placement& each : seen.roofline)
      add_row(rows, {"bound", name_of(each.by), "", "", {each.time}, "", seen.experiment});
    if (seen.too_few_rounds > 0)
      add_row(
          rows,
          {"few_rounds", advice_on_rounds(seen.too_few_rounds), "", "", {}, "", seen.experiment});
  }
  return rows;
}

void print_finding(std::ostream& out, const finding& found) {
  out << fmt::format("- {}\n  {}\n  {}\n", printable(found.seen), printable(found.cause),
                     printable(found.advice));
  if (!found.axis_to_add.empty())
    out << fmt::format("  To see more, add `{}`.\n", printable(found.axis_to_add));
  for (const evidence& each : found.proof)
    out << fmt::format("  - {}\n", printable(describe(each)));
}

}  // namespace

std::string describe(const evidence& proof) {
  std::string text =
      fmt::format("{} {} in {}", proof.metric, readable(proof.value, proof.unit), proof.cell);
  if (!proof.ratio) return text;
  const bool is_metric = proof.over != "default" && proof.over.find('=') == std::string::npos;
  const std::string base = readable(proof.base, proof.unit);
  text += fmt::format(
      ", over {}: {}",
      is_metric ? proof.over + " " + base : base + " " + difference(proof.over, proof.cell),
      readable(*proof.ratio, "ratio"));
  if (!proof.ci_low) return text + " (too few rounds for an interval)";
  return fmt::format("{} ({} to {})", text, readable(*proof.ci_low, "ratio"),
                     readable(*proof.ci_high, "ratio"));
}

std::vector<std::string> describe_axes(const overview& seen) {
  std::vector<std::string> lines;
  if (seen.too_few_rounds > 0) lines.push_back(advice_on_rounds(seen.too_few_rounds));
  if (seen.axes.empty()) return lines;
  std::string axes = fmt::format("For {}, the axis that matters most is {}",
                                 seen.axes.front().widest.metric, describe(seen.axes.front()));
  for (const axis_effect& each : std::span(seen.axes).subspan(1))
    axes += ", then " + describe(each);
  lines.push_back(axes + ".");
  if (seen.span > 1) {
    lines.push_back(fmt::format(
        "Those ratios are with all else equal. From the best cell to the worst, it is {}.",
        readable(seen.span, "ratio")));
  }
  return lines;
}

void print_explanation(std::ostream& out, const run_record& run, const explanation& found,
                       format style) {
  if (!is_for_people(style)) {
    print_table(out, table_of_findings(found), style);
    return;
  }
  print_note(out, describe_run(run.info), style);
  const auto diagnosed = std::ranges::find_if(run.cells, is_diagnosed);
  if (diagnosed != run.cells.end() && !diagnosed->detail.empty()) {
    print_note(out, diagnosed->detail, style);
  } else if (found.findings.empty() && found.overviews.empty()) {
    print_note(out,
               "Nothing stands out: no rule applies, and no cell is clearly better than another.",
               style);
  }
  for (const experiment_info& experiment : run.experiments) {
    const auto seen = std::ranges::find(found.overviews, experiment.name, &overview::experiment);
    if (seen == found.overviews.end() &&
        std::ranges::count(found.findings, experiment.name, &finding::experiment) == 0)
      continue;
    print_heading(out, experiment.name, style);
    for (const finding& each : found.findings) {
      if (each.experiment == experiment.name) print_finding(out, each);
    }
    if (seen == found.overviews.end()) continue;
    for (const best_cell& each : seen->best) out << "- " << printable(describe(each)) << '\n';
    for (const std::string& line : describe_axes(*seen)) out << "- " << printable(line) << '\n';
    print_roofline(out, seen->roofline, run.environment, style);
  }
}

void print_top_findings(std::ostream& out, const run_info& run, const explanation& found,
                        format style) {
  if (found.findings.empty()) return;
  print_heading(out,
                fmt::format("Findings on {} (`gpusweep explain {}` has {})", run.target, run.id,
                            found.findings.size() > top_findings
                                ? fmt::format("all {}", found.findings.size())
                                : "the evidence"),
                style);
  for (const finding& each :
       std::span(found.findings).first(std::min(top_findings, found.findings.size()))) {
    out << printable(fmt::format("- {}: {} {}", each.experiment, each.seen, each.advice)) << '\n';
  }
}

}  // namespace gpusweep
