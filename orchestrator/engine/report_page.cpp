#include "engine/report_page.hpp"

#include <set>

#include "analysis/findings/grouping.hpp"
#include "analysis/history/history_line.hpp"
#include "base/system/files.hpp"
#include "base/utc.hpp"
#include "engine/tune/stored_winners.hpp"
#include "engine/workspace.hpp"
#include "report/page_data.hpp"
#include "store/findings/review.hpp"
#include "store/reading/history_reader.hpp"
#include "store/reading/run_reader.hpp"

namespace gpusweep {
namespace {

std::filesystem::path page_file() {
  return library_directory() / "report.html";
}

bool is_wanted(const std::vector<std::string>& wanted, const std::string& name) {
  return wanted.empty() || std::ranges::count(wanted, name) > 0;
}

// Those that aren't fixed, each with only the targets and experiments that the page has.
std::vector<finding_record> findings_in(connection& db, const page_scope& scope) {
  std::vector<finding_record> all;
  for (finding_record& each : findings_on_line(db, scope.branch)) {
    const std::size_t dropped = std::erase_if(each.symptoms, [&](const symptom& one) {
      return !is_wanted(scope.targets, one.target) || !is_wanted(scope.experiments, one.experiment);
    });
    if (each.symptoms.empty()) continue;
    if (dropped > 0) {
      const finding_record whole = each;
      each = summed_up(whole.id, whole.symptoms);
      each.behind = whole.behind;
    }
    if (each.status != finding_status::fixed) all.push_back(std::move(each));
  }
  return all;
}

class page_builder {
 public:
  page_builder(connection& db, manifest_source manifest_of, const page_scope& scope,
               const std::vector<run_info>& line, std::span<const finding_record> findings,
               std::vector<alert> alerts)
      : db_(&db),
        manifest_of_(std::move(manifest_of)),
        scope_(&scope),
        reader_(db, line),
        known_(findings),
        alerts_(std::move(alerts)) {
    for (const finding_record& each : findings) data_.add_finding(each);
  }

  void add_target(const std::string& target, const std::vector<run_info>& runs) {
    const std::optional<alert> silence = silence_of(runs, utc_now());
    if (silence) alerts_.push_back(*silence);
    series_.clear();
    for (series_info& each : list_series(*db_, target)) {
      const std::array key{each.cell.experiment, each.cell.plugin, each.cell.key,
                           each.measured.name, each.measured.unit};
      series_.emplace(key, std::move(each));
    }
    std::map<std::int64_t, std::vector<newest_run>> by_run;
    for (newest_run& each : newest_runs(*db_, target, runs)) {
      if (!is_wanted(scope_->experiments, each.experiment)) continue;
      if (!silence) note_silence(each, target);
      by_run[each.run].push_back(std::move(each));
    }
    for (const auto& [id, experiments] : by_run)
      add_run(load_run(*db_, id, run_detail::everything), experiments);
  }

  void add_winners() {
    std::map<std::string, std::vector<run_record>> by_job;
    checked_out line = checked_out_at(std::filesystem::current_path());
    line.branch = scope_->branch;
    for (const winner& each : load_winners(*db_, line)) {
      if (!is_wanted(scope_->targets, each.target) ||
          !is_wanted(scope_->experiments, each.search.experiment) || run_that_refutes(*db_, each))
        continue;
      std::vector<run_record>& runs = by_job[each.search.job];
      if (runs.empty()) {
        runs = transformed(runs_of_job(*db_, each.search.job),
                           [&](std::int64_t id) { return load_run(*db_, id, run_detail::rounds); });
      }
      data_.add_winner(each, runs, manifest_of_);
    }
  }

  [[nodiscard]] std::string page() { return data_.fill(read_whole(page_file()), alerts_); }

 private:
  using rows_by_experiment = std::map<std::string, std::vector<diff_row>>;

  // One that was deleted or renamed on purpose isn't missed, nor is one from before the page's
  // nights.
  void note_silence(const newest_run& newest, const std::string& target) {
    std::vector<run_info> runs;
    for (const run_info* each : reader_.runs_with(newest.experiment)) {
      if (each->target == target) runs.push_back(*each);
    }
    std::ranges::reverse(runs);
    const std::optional<alert> silence = silence_of(newest.experiment, runs, utc_now());
    if (silence && runs.back().started_at > days_before(utc_now(), scope_->nights) &&
        !night_that_retired(*db_, newest.experiment, runs.back()))
      alerts_.push_back(*silence);
  }

  void add_run(run_record run, const std::vector<newest_run>& experiments) {
    const std::string since = days_before(run.info.started_at, scope_->nights);
    std::map<std::optional<std::int64_t>, rows_by_experiment> diffs;
    for (const newest_run& each : experiments) {
      if (each.previous && !diffs.contains(each.previous))
        diffs[each.previous] = diff_since(*each.previous, run);
    }
    std::map<std::string, run_record> parts;
    for (run_record& part : split_by_experiment(std::move(run))) {
      const std::string name = part.experiments.front().name;
      parts[name] = std::move(part);
    }
    for (const newest_run& each : experiments) {
      const run_record& part = parts.at(each.experiment);
      for (alert& found :
           alerts_in(part, each.experiment, diffs[each.previous][each.experiment], known_))
        add_alert(std::move(found), true);
      const experiment_info& experiment = part.experiments.front();
      data_.add(part, experiment, manifest_of_(experiment), explain(part, manifest_of_),
                [&](const cell_identity& cell, const metric& measured) {
                  return past_of(cell, measured, since);
                });
    }
  }

  void add_alert(alert found, bool even_if_known) {
    const bool is_new =
        alerted_.insert({found.target, found.experiment, found.cell, found.metric}).second;
    if (is_new || even_if_known) alerts_.push_back(std::move(found));
  }

  // Another power mode, device or machine is a change, but no regression.
  rows_by_experiment diff_since(std::int64_t id, const run_record& run) {
    const run_record previous = load_run(*db_, id, run_detail::rounds);
    if (!known_cause({&previous.info, 1, 0, {}}, {&run.info, 1, 0, {}}).empty()) return {};
    const recent_history history(*db_, previous.info);
    const auto earlier = [&](const cell_identity& cell, const metric& measured) {
      return history.values(cell, measured);
    };
    rows_by_experiment rows;
    for (const diff_row& row : diff_runs(previous, run, std::nullopt, earlier))
      rows[row.experiment].push_back(row);
    return rows;
  }

  // Changes are found in the whole history, so that they are those of `gpusweep history`.
  recent_series past_of(const cell_identity& cell, const metric& measured,
                        const std::string& since) {
    series_history history = reader_.read(
        series_.at({cell.experiment, cell.plugin, cell.key, measured.name, measured.unit}));
    std::vector<history_change> changes = changes_in(history);
    if (const auto worse = recent_regression(history, known_)) add_alert(*worse, false);
    std::erase_if(history.points,
                  [&](const history_point& each) { return each.run->started_at <= since; });
    std::erase_if(changes,
                  [&](const history_change& each) { return each.run->started_at <= since; });
    return {std::move(history.points), std::move(changes)};
  }

  connection* db_;
  manifest_source manifest_of_;
  const page_scope* scope_;
  history_reader reader_;
  known_symptoms known_;
  std::vector<alert> alerts_;
  std::set<std::array<std::string, 4>> alerted_;
  std::map<std::array<std::string, 5>, series_info> series_;  // of the current target
  page_data data_;
};

}  // namespace

std::string why_no_report_page() {
  if (std::filesystem::exists(page_file())) return "";
  return "this gpusweep was built without the report's page, which needs npm and Node.js 18 or "
         "later; "
         "install those (`micromamba install -c conda-forge nodejs`), and build it again";
}

std::string report_page(connection& db, const manifest_source& manifest_of, const page_scope& scope,
                        std::vector<alert> alerts) {
  const std::vector<finding_record> findings = findings_in(db, scope);
  std::string page;
  db.read([&] {
    const std::vector<run_info> line = runs_on_line(list_runs(db), scope.branch);
    page_builder builder(db, manifest_of, scope, line, findings, std::move(alerts));
    std::map<std::string, std::vector<run_info>> by_target;
    for (const run_info& each : line) by_target[each.target].push_back(each);
    for (const auto& [target, runs] : by_target) {
      if (is_wanted(scope.targets, target)) builder.add_target(target, runs);
    }
    builder.add_winners();
    page = builder.page();
  });
  return page;
}

}  // namespace gpusweep
