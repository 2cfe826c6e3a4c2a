#include "report/commands/run_report.hpp"

#include <fmt/format.h>
#include <set>

#include "analysis/summary.hpp"
#include "model/readable.hpp"
#include "model/results/part.hpp"
#include "report/commands/claim_report.hpp"
#include "report/commands/winners_report.hpp"
#include "report/parameter_columns.hpp"
#include "report/part_table.hpp"

namespace gpusweep {
namespace {

constexpr std::size_t most_figures_abreast = 12;
constexpr std::size_t figures_in_fold = 6;

table result_rows(std::span<const run_record> runs) {
  table rows{{"run_id", "target", "experiment", "cell", "params", "status", "detail", "metric",
              "unit", "value", "ci_low", "ci_high", "p99", "rounds", "samples"},
             {}};
  for (const run_record& run : runs) {
    for (const cell_record& cell : run.cells) {
      const std::vector<field> start{run.info.id,
                                     run.info.target,
                                     cell.identity.experiment,
                                     cell.identity.key,
                                     raw_json{cell.identity.params},
                                     name_of(cell.status),
                                     maybe(cell.detail)};
      for (const auto& [measured, total, rounds] : cell.results) {
        if (!total) continue;
        auto& row = rows.rows.emplace_back(start);
        row.insert(row.end(),
                   {measured.name, measured.unit, total->value, maybe(total->ci_low),
                    maybe(total->ci_high), maybe(total->p99), total->rounds, total->samples});
      }
      if (cell.status != cell_status::ok) rows.rows.emplace_back(start).resize(rows.columns.size());
    }
  }
  return rows;
}

// An unfinished cell shows what its rounds so far say.
std::optional<summary> figure_of(const cell_record& cell, const result& measured) {
  if (cell.status != cell_status::pending || measured.rounds.empty()) return measured.total;
  return summarise(measured.rounds, measured.measured.summary);
}

std::string readable_figure(const cell_record& cell, const result& measured) {
  const std::optional<summary> figure = figure_of(cell, measured);
  if (!figure) return "";
  const std::string& unit = measured.measured.unit;
  return measured.measured.decides ? readable(*figure, unit) : readable(figure->value, unit);
}

std::string status_text(const cell_record& cell) {
  if (cell.status == cell_status::ok && cell.is_questioned) return "questioned";
  if (cell.is_unverified()) return "unverified";
  if (cell.status != cell_status::pending) return name_of(cell.status);
  return "pending after " + counted(static_cast<std::size_t>(cell.rounds_done), "round");
}

class experiment_table {
 public:
  explicit experiment_table(std::vector<const cell_record*> cells) : cells_(std::move(cells)) {
    parameter_columns parameters;
    for (const cell_record* cell : cells_) parameters.add(cell->identity);
    rows_ = left_ = parameters.varying();
    shared_ = parameters.shared();
    for (const metric& each : metrics()) add_metric(each);
    if (std::ranges::any_of(cells_, [](const auto* cell) {
          return cell->status != cell_status::ok || cell->is_unverified() || cell->is_questioned;
        })) {
      add_column("status", status_text);
    }
  }

  void print(std::ostream& out, format style) const {
    print_note(out, shared_, style);
    print_note(out, constants_.empty() ? "" : "in every cell: " + join(constants_, ", "), style);
    print_folded(out, style);
    print_parts(out, cells_, left_, readable_figure, style);
    print_reasons(out, style);
  }

 private:
  // With counters there are more figures than any screen is wide, so they go in several tables.
  void print_folded(std::ostream& out, format style) const {
    const std::size_t figures = rows_.columns.size() - left_.columns.size();
    if (figures <= most_figures_abreast) {
      print_table(out, rows_, style);
      return;
    }
    for (std::size_t first = 0; first < figures; first += figures_in_fold) {
      table fold = left_;
      for (std::size_t i = first; i < std::min(figures, first + figures_in_fold); ++i) {
        fold.columns.push_back(rows_.columns[left_.columns.size() + i]);
        for (std::size_t row = 0; row < cells_.size(); ++row)
          fold.rows[row].push_back(rows_.rows[row][left_.columns.size() + i]);
      }
      if (first > 0) out << '\n';
      print_table(out, fold, style);
    }
  }

  [[nodiscard]] std::vector<metric> metrics() const {
    std::vector<metric> all;
    std::set<std::string_view> names;
    for (const cell_record* cell : cells_) {
      for (const result& each : cell->results) {
        if (part_of(each.measured.name).empty() && figure_of(*cell, each) &&
            names.insert(each.measured.name).second) {
          all.push_back(each.measured);
        }
      }
    }
    return all;
  }

  template <class Text>
  void add_column(const std::string& name, Text text) {
    rows_.columns.push_back(name);
    for (std::size_t i = 0; i < cells_.size(); ++i) rows_.rows[i].emplace_back(text(*cells_[i]));
  }

  void add_metric(const metric& measured) {
    const auto text = [&](const cell_record& cell) -> std::string {
      const result* found = cell.find(measured.name);
      return found != nullptr ? readable_figure(cell, *found) : "";
    };
    const std::string first = text(*cells_.front());
    const auto same = [&](const cell_record* cell) { return text(*cell) == first; };
    if (!measured.decides && cells_.size() > 1 && std::ranges::all_of(cells_, same)) {
      constants_.push_back(measured.name + " " + first);
    } else {
      add_column(measured.name, text);
    }
  }

  // Each reason once, since one limit often rules out many cells.
  void print_reasons(std::ostream& out, format style) const {
    std::map<std::pair<cell_status, std::string>, std::vector<std::string>> keys;
    for (const cell_record* cell : cells_) {
      if (!cell->detail.empty()) keys[{cell->status, cell->detail}].push_back(cell->identity.key);
      if (const std::string cause = cell->throttle(); !cause.empty()) {
        keys[{cell_status::ok, fmt::format("the device was throttled ({}) in some rounds", cause)}]
            .push_back(cell->identity.key);
      }
    }
    for (const auto& [reason, all] : keys) {
      print_note(
          out,
          fmt::format("{} ({}): {}",
                      reason.first == cell_status::ok ? "note" : name_of(reason.first),
                      all.size() == 1 ? all.front() : counted(all.size(), "cell"), reason.second),
          style);
    }
  }

  std::vector<const cell_record*> cells_;
  table left_;
  table rows_;
  std::string shared_;
  std::vector<std::string> constants_;
};

void print_for_people(std::ostream& out, const run_record& run, format style) {
  print_note(out, describe_run(run.info), style);
  print_note(out, run.info.detail.empty() ? "" : "unfinished: " + run.info.detail, style);
  std::map<std::string_view, std::vector<const cell_record*>> by_experiment;
  for (const cell_record& cell : run.cells)
    by_experiment[cell.identity.experiment].push_back(&cell);
  for (const experiment_info& experiment : run.experiments) {
    std::vector<const cell_record*>& cells = by_experiment[experiment.name];
    if (cells.empty()) continue;
    const std::string& about = experiment.description;
    print_heading(out, experiment.name + (about.empty() ? "" : ": " + about), style);
    experiment_table(std::move(cells)).print(out, style);
    print_claims(out, run.claims, experiment.name, style);
  }
  if (std::ranges::none_of(run.searches, &search_record::has_ended)) return;
  print_heading(out, "What the search found", style);
  print_winners(
      out, transformed(run.searches, [&](auto& each) { return std::pair(run.info.target, each); }),
      style);
}

}  // namespace

void print_runs(std::ostream& out, std::span<const run_record> runs, format style) {
  if (!is_for_people(style)) {
    print_table(out, result_rows(runs), style);
    return;
  }
  for (const run_record& run : runs) {
    if (&run != runs.data()) out << '\n';
    print_for_people(out, run, style);
  }
}

}  // namespace gpusweep
