#include "engine/report_page.hpp"

#include "base/files.hpp"
#include "base/utc.hpp"
#include "engine/workspace.hpp"
#include "report/page_data.hpp"
#include "store/history_reader.hpp"
#include "store/run_reader.hpp"

namespace gpusweep {
namespace {

std::filesystem::path page_file() {
  return library_directory() / "report.html";
}

class page_builder {
 public:
  page_builder(connection& db, manifest_source manifest_of, const page_scope& scope,
               std::vector<alert> alerts)
      : db_(&db),
        manifest_of_(std::move(manifest_of)),
        scope_(&scope),
        reader_(db),
        alerts_(std::move(alerts)) {}

  void add_target(const std::string& target, std::vector<run_info> runs) {
    std::erase_if(runs, [&](const run_info& each) { return each.target != target; });
    if (const auto silence = silence_of(runs, utc_now())) alerts_.push_back(*silence);
    series_.clear();
    for (series_info& each : list_series(*db_, target)) {
      const std::array key{each.cell.experiment, each.cell.plugin, each.cell.key,
                           each.measured.name};
      series_.emplace(key, std::move(each));
    }
    std::map<std::int64_t, std::vector<newest_run>> by_run;
    for (newest_run& each : newest_runs(*db_, target)) {
      const auto& wanted = scope_->experiments;
      if (wanted.empty() || std::ranges::count(wanted, each.experiment) > 0)
        by_run[each.run].push_back(std::move(each));
    }
    for (const auto& [id, experiments] : by_run)
      add_run(load_run(*db_, id, run_detail::everything), experiments);
  }

  [[nodiscard]] std::string page() const {
    return data_.fill(read_whole(page_file()), alerts_, scope_->nights);
  }

 private:
  void add_run(const run_record& run, const std::vector<newest_run>& experiments) {
    const explanation found = explain(run, manifest_of_);
    const std::string since = days_before(run.info.started_at, scope_->nights);
    std::map<std::optional<std::int64_t>, std::vector<diff_row>> diffs;
    for (const newest_run& each : experiments) {
      if (each.previous && !diffs.contains(each.previous))
        diffs[each.previous] = diff_since(*each.previous, run);
      std::ranges::move(alerts_in(run, each.experiment, diffs[each.previous]),
                        std::back_inserter(alerts_));
      const experiment_info& experiment = *run.find_experiment(each.experiment);
      data_.add(run, experiment, manifest_of_(experiment), found,
                [&](const cell_identity& cell, const metric& measured) {
                  return past_of(cell, measured, since);
                });
    }
  }

  // Another power mode or device is a change, but no regression.
  std::vector<diff_row> diff_since(std::int64_t id, const run_record& run) {
    const run_record previous = load_run(*db_, id, run_detail::rounds);
    if (!known_cause({&previous.info, 1, 0, {}}, {&run.info, 1, 0, {}}).empty()) return {};
    const recent_history history(*db_, previous.info);
    return diff_runs(previous, run, std::nullopt,
                     [&](const cell_identity& cell, const metric& measured) {
                       return history.values(cell, measured);
                     });
  }

  // Changes are found in the whole history, so that they are those of `gpusweep history`.
  recent_series past_of(const cell_identity& cell, const metric& measured,
                        const std::string& since) {
    series_history history =
        reader_.read(series_.at({cell.experiment, cell.plugin, cell.key, measured.name}));
    std::vector<history_change> changes = changes_in(history);
    if (const auto worse = recent_regression(history, changes)) {
      const auto is_same = [&](const alert& each) {
        return std::tie(each.target, each.experiment, each.cell, each.metric) ==
               std::tie(worse->target, worse->experiment, worse->cell, worse->metric);
      };
      if (std::ranges::none_of(alerts_, is_same)) alerts_.push_back(*worse);
    }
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
  std::vector<alert> alerts_;
  std::map<std::array<std::string, 4>, series_info> series_;  // of the current target
  page_data data_;
};

}  // namespace

bool has_report_page() {
  return std::filesystem::exists(page_file());
}

std::string report_page(connection& db, const manifest_source& manifest_of, const page_scope& scope,
                        std::vector<alert> alerts) {
  std::string page;
  db.read([&] {
    page_builder builder(db, manifest_of, scope, std::move(alerts));
    const std::vector<run_info> runs = list_runs(db);
    for (const std::string& target : list_targets(db)) {
      if (scope.targets.empty() || std::ranges::count(scope.targets, target) > 0)
        builder.add_target(target, runs);
    }
    page = builder.page();
  });
  return page;
}

}  // namespace gpusweep
