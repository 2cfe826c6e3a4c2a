#include "engine/nightly/nightly_job.hpp"

#include <fmt/format.h>

#include <sstream>

#include "analysis/history/history_line.hpp"
#include "base/git/git.hpp"
#include "base/git/git_command.hpp"
#include "base/git/submodules.hpp"
#include "base/system/files.hpp"
#include "base/utc.hpp"
#include "engine/nightly/nightly_runs.hpp"
#include "engine/report_page.hpp"
#include "engine/run/run_origin.hpp"
#include "engine/tune/stored_winners.hpp"
#include "report/commands/night_report.hpp"
#include "report/junit.hpp"
#include "store/deliveries.hpp"
#include "store/findings/review.hpp"
#include "store/reading/run_reader.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

class nightly_job {
 public:
  nightly_job(workspace& here, const nightly_request& asked)
      : here_(&here), asked_(&asked), home_(fs::absolute(here.settings().directory / ".")) {
    tonight_.started_at = utc_now();
  }

  night run() {
    // With a broken gpusweep.yaml no later night could pull the fix, or tell anybody.
    if (asked_->pull || settings().pull) attempt([&] { update(); });
    attempt([&] { check_submodules(); });
    remove_abandoned_scratch();
    attempt([&] { recall_undelivered(); });
    attempt([&] { measure(); });
    attempt([&] { recall_findings(); });
    attempt([&] { write_page(); });
    attempt([&] { write_whole(reports() / "nightly.xml", junit_xml(tonight_)); });
    bool is_delivered = attempt([&] { write_whole(reports() / "nightly.md", summary()); });
    if (tonight_.has_news() && !settings().on_regression.empty())
      is_delivered = attempt([&] { tell_the_team(); });
    if (is_delivered) attempt([&] { note_delivery(); });
    return tonight_;
  }

 private:
  [[nodiscard]] const nightly_settings& settings() const { return here_->settings().nightly; }

  [[nodiscard]] fs::path reports() const {
    return (!asked_->reports.empty() ? fs::absolute(asked_->reports) : home_ / settings().reports)
        .lexically_normal();
  }

  [[nodiscard]] std::string summary() const {
    std::ostringstream text;
    print_night(text, tonight_, format::markdown);
    return text.str();
  }

  // Gives whether the step succeeded.
  bool attempt(const std::function<void()>& step) {
    try {
      step();
      return true;
    } catch (const interrupted_error&) {
      throw;
    } catch (const std::exception& error) {
      if (dynamic_cast<const input_error*>(&error) != nullptr) tonight_.had_bad_input = true;
      inform(fmt::format("gpusweep: {}", error.what()));
      tonight_.troubles.push_back({"", error.what()});
      return false;
    }
  }

  void update() {
    if (!pull(home_, [&] { here_->reload(); }))
      inform("nothing is pulled, since no branch is checked out");
  }

  void check_submodules() const {
    const std::optional<fs::path> root = repository_of(fs::weakly_canonical(home_));
    if (!root) return;
    const submodules modules(*root);
    if (!modules.stale.empty()) throw environment_error(staleness_of(*modules.stale.begin()));
  }

  void recall_undelivered() {
    if (!fs::exists(here_->database_path())) return;
    connection db = open_existing(here_->database_path());
    for (const std::int64_t id : undelivered_runs(db)) {
      run_record& run = tonight_.undelivered.emplace_back(load_run(db, id, run_detail::summaries));
      std::erase_if(run.changes, [](const change_record& each) { return !is_news(each.verdict); });
    }
  }

  void recall_findings() {
    if (!fs::exists(here_->database_path())) return;
    connection db = open_existing(here_->database_path());
    for (finding_record& each : findings_on_line(db, branch_)) {
      if (each.status == finding_status::open) tonight_.open.push_back(std::move(each));
    }
  }

  void note_delivery() const {
    if (!fs::exists(here_->database_path())) return;
    connection db = open_existing(here_->database_path());
    for (const run_record& each : tonight_.undelivered) mark_delivered(db, each.info.id);
    for (const judged_run& each : tonight_.runs) mark_delivered(db, each.run.info.id);
  }

  void measure() {
    std::vector<std::string> names = asked_->targets.empty() ? settings().targets : asked_->targets;
    if (names.empty()) names = here_->settings().target_names();
    if (names.empty()) names = {"local"};
    const std::vector<target> targets = here_->settings().targets_named(names);
    std::vector<experiment> experiments = asked_->load_experiments();
    tonight_.gaps = take_winners(*here_, experiments, targets);
    for (const gap& each : tonight_.gaps) inform("warning: " + each.cause);
    if (experiments.empty()) return;
    run_info run = new_run(*here_, experiments, run_purpose::nightly);
    branch_ = line_of(run);
    run.label = asked_->label;
    check_label(run.label);
    measure_and_judge(*here_, {settings().wait, asked_->deploy || settings().deploy, true}, targets,
                      experiments, run, tonight_);
  }

  void write_page() const {
    if (const std::string cause = why_no_report_page(); !cause.empty()) {
      inform("no report.html: " + cause);
      return;
    }
    if (!fs::exists(here_->database_path())) return;
    auto problems = transformed(tonight_.troubles, [](const trouble& each) {
      return alert{alert_kind::problem, each.target, each.cause};
    });
    connection db = open_existing(here_->database_path());
    page_scope scope;
    scope.branch = branch_;
    write_whole(reports() / "report.html",
                report_page(db, here_->manifests(), scope, std::move(problems)));
  }

  // Its stdin is a file, which unlike a socket can be opened again as /dev/stdin.
  void tell_the_team() const {
    const scratch_directory scratch;
    write_whole(scratch.path("summary.md"), summary());
    const program_result told =
        run_program({"/bin/sh", "-c", R"(cd "$1" && exec /bin/sh -c -- "$2" <"$3")", "gpusweep",
                     home_, settings().on_regression, fs::absolute(scratch.path("summary.md"))},
                    std::chrono::minutes(10), "",
                    {{"GPUSWEEP_STATUS", std::to_string(static_cast<int>(tonight_.status()))},
                     {"GPUSWEEP_REPORTS", reports()}});
    if (!told.output.empty()) inform(trim(told.output));
    if (!told.failure.empty()) throw environment_error("`on_regression` " + told.failure);
  }

  workspace* here_;
  const nightly_request* asked_;
  fs::path home_;
  std::string branch_;  // of the night's runs, if that is a side branch
  night tonight_;
};

}  // namespace

night run_nightly_job(workspace& here, const nightly_request& asked) {
  const std::string database = here.database_path().string();
  make_folder_for(database);
  const file_lock lock(database + ".nightly.lock");
  if (!lock.is_held())
    throw environment_error("another `gpusweep nightly` is running on " + database);
  return nightly_job(here, asked).run();
}

}  // namespace gpusweep
