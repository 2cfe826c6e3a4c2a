#include <fmt/format.h>
#include <iostream>
#include <sstream>

#include "cli/experiment_options.hpp"
#include "cli/night_shift.hpp"
#include "cli/report_page.hpp"
#include "model/files.hpp"
#include "model/utc.hpp"
#include "report/junit.hpp"
#include "report/night_report.hpp"
#include "runner/file_lock.hpp"
#include "runner/git.hpp"
#include "runner/interrupt.hpp"
#include "store/database.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

// Whatever goes wrong once the lock is held ends up in the reports and reaches `on_regression`:
// nobody reads an unattended job's errors.
class nightly_job {
 public:
  nightly_job(context& shared, const arguments& given)
      : shared_(&shared), given_(&given), home_(fs::absolute(shared.settings().directory / ".")) {
    tonight_.started_at = utc_now();
  }

  exit_status run() {
    // With a broken gpusweep.yaml no later night could pull the fix, or tell anybody.
    if (given_->has("--pull") || settings().pull)
      attempt([&] { pull(home_, [&] { shared_->reload(); }); });
    attempt([&] { measure(); });
    attempt([&] { write_page(); });
    attempt([&] { write_whole(reports() / "nightly.xml", junit_xml(tonight_)); });
    attempt([&] { write_whole(reports() / "nightly.md", summary()); });
    if (tonight_.has_news() && !settings().on_regression.empty()) attempt([&] { tell_the_team(); });
    print_night(std::cout, tonight_, shared_->style());
    return status();
  }

 private:
  [[nodiscard]] const nightly_settings& settings() const { return shared_->settings().nightly; }

  [[nodiscard]] fs::path reports() const {
    return (given_->has("--reports") ? fs::absolute(given_->one("--reports"))
                                     : home_ / settings().reports)
        .lexically_normal();
  }

  [[nodiscard]] exit_status status() const {
    if (bad_input_) return exit_status::bad_input;
    if (!tonight_.troubles.empty()) return exit_status::environment;
    return tonight_.has_findings() ? exit_status::finding : exit_status::ok;
  }

  [[nodiscard]] std::string summary() const {
    std::ostringstream text;
    print_night(text, tonight_, format::markdown);
    return text.str();
  }

  void attempt(const std::function<void()>& step) {
    try {
      step();
    } catch (const interrupted_error&) {
      throw;
    } catch (const std::exception& error) {
      bad_input_ = bad_input_ || dynamic_cast<const input_error*>(&error) != nullptr;
      inform(fmt::format("gpusweep: {}", error.what()));
      tonight_.troubles.push_back({"", error.what()});
    }
  }

  void measure() {
    std::vector<std::string> names =
        given_->has("--target") ? given_->all("--target") : settings().targets;
    if (names.empty()) names = shared_->settings().target_names();
    if (names.empty()) names = {"local"};
    const std::vector<experiment> experiments = named_experiments(*shared_, *given_);
    run_info run = new_run(experiments);
    run.label = given_->has("--label") ? given_->one("--label") : "nightly";
    check_label(run.label);
    work_night(*shared_, {settings().wait, given_->has("--deploy") || settings().deploy, true},
               shared_->settings().targets_named(names), experiments, run, tonight_);
  }

  void write_page() const {
    if (!has_report_page()) {
      inform("no report.html, since this gpusweep was built without npm");
      return;
    }
    if (!fs::exists(shared_->database_path())) return;
    std::vector<concern> problems;
    problems.reserve(tonight_.troubles.size());
    for (const trouble& each : tonight_.troubles)
      problems.push_back({concern_kind::problem, each.target, "", "", "", each.cause});
    connection db = open_existing(shared_->database_path());
    write_whole(reports() / "report.html", report_page(db, {}, std::move(problems)));
  }

  // Its stdin is a file, which unlike a socket can be opened again as /dev/stdin.
  void tell_the_team() const {
    const scratch_directory scratch;
    write_whole(scratch.path("summary.md"), summary());
    const program_result told =
        run_program({"/bin/sh", "-c", R"(cd "$1" && exec /bin/sh -c -- "$2" <"$3")", "gpusweep",
                     home_, settings().on_regression, fs::absolute(scratch.path("summary.md"))},
                    std::chrono::minutes(10), "",
                    {{"GPUSWEEP_STATUS", std::to_string(static_cast<int>(status()))},
                     {"GPUSWEEP_REPORTS", reports()}});
    std::cerr << told.output;
    if (!told.failure.empty()) throw environment_error("`on_regression` " + told.failure);
  }

  context* shared_;
  const arguments* given_;
  fs::path home_;
  night tonight_;
  bool bad_input_ = false;
};

exit_status nightly(context& shared, const arguments& given) {
  if (given.has("--directory")) {
    std::error_code error;
    fs::current_path(given.one("--directory"), error);
    if (error)
      throw input_error(
          fmt::format("--directory: {}: {}", given.one("--directory"), error.message()));
  }
  const std::string database = shared.database_path().string();
  const file_lock lock(database + ".nightly.lock");
  if (!lock.is_held())
    throw environment_error("another `gpusweep nightly` is running on " + database);
  defer_interrupts();
  return nightly_job(shared, given).run();
}

}  // namespace

command nightly_command() {
  return {"nightly",
          "Measure on every target, judge against history, and report what changed",
          {"nightly", "nightly --pull --deploy --target orin"},
          {path_option(),
           {"--target", arity::many, "NAME", "Instead of gpusweep.yaml's targets; repeats"},
           {"--pull", arity::flag, "", "First fast-forward the experiments' repository"},
           {"--deploy", arity::flag, "", "Deploy to targets that need it"},
           {"--label", arity::one, "TEXT", "For the runs (default: nightly)"},
           {"--reports", arity::one, "DIR",
            "Where nightly.md, nightly.xml and report.html go (default: reports)"},
           {"--directory", arity::one, "DIR", "Start as if in this directory"}},
          nightly};
}

}  // namespace gpusweep
