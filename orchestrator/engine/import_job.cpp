#include "engine/import_job.hpp"

#include <fmt/format.h>
#include <set>

#include "base/unicode.hpp"
#include "exchange/round_joiner.hpp"
#include "store/branches.hpp"
#include "store/database.hpp"
#include "store/findings/review.hpp"
#include "store/reading/history_reader.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

// Names that people would take for one, though each has a history of its own.
class lookalike_finder {
 public:
  void note(const std::string& target, const cell_identity& cell, const std::string& metric,
            bool is_new) {
    note({"targets", "", target}, is_new);
    note({"experiments", "", cell.experiment}, is_new);
    note({"cells", cell.experiment, cell.key}, is_new);
    note({"metrics", cell.experiment, metric}, is_new);
  }

  [[nodiscard]] std::vector<std::string> warnings() const {
    std::map<scoped_name, std::pair<std::string, bool>> first;
    std::vector<std::string> all;
    for (const auto& [name, is_new] : names_) {
      const auto [other, is_alone] =
          first.try_emplace({name[0], name[1], caseless(name[2])}, name[2], is_new);
      if (is_alone || !(is_new || other->second.second)) continue;
      all.push_back(
          fmt::format("the {} {} and {} differ only in letter case or Unicode form, and have "
                      "separate histories",
                      name[0], json_quote(other->second.first), json_quote(name[2])));
    }
    return all;
  }

 private:
  using scoped_name = std::array<std::string, 3>;  // its kind, its experiment, and itself

  void note(scoped_name name, bool is_new) { names_[std::move(name)] |= is_new; }

  std::map<scoped_name, bool> names_;
};

std::string replacement_note(std::int64_t id, const supersession& done) {
  std::vector<std::string> kept;
  if (done.kept_results > 0) kept.push_back(counted(done.kept_results, "result"));
  if (done.kept_rounds > 0) kept.push_back(counted(done.kept_rounds, "round"));
  std::string note = fmt::format("run {} was replaced", id);
  if (!kept.empty())
    note += fmt::format(", and the new run keeps {} that the file lacks", join(kept, " and "));
  if (done.lost_rounds > 0) {
    note += fmt::format("; it drops {} whose cell has now failed, or whose unit doesn't convert",
                        counted(done.lost_rounds, "round"));
  }
  return note;
}

class import_job {
 public:
  import_job(connection& db, const import_request& asked) : db_(&db), asked_(&asked) {}

  std::vector<imported_file> run() {
    import_settings settings = asked_->settings;
    round_joiner rounds(settings.warn);
    settings.is_on_side_branch = [&](const run_record& run) { return is_on_side_branch(run); };
    settings.deliver = [&](run_record run) {
      if (asked_->as_rounds) {
        rounds.add(std::move(run));
      } else {
        store(std::move(run));
      }
    };
    for (const fs::path& named : asked_->files) {
      for (const fs::path& file : files_to_import(named, settings)) {
        if (std::error_code missing; fs::equivalent(file, db_->path(), missing)) {
          if (file == named)
            throw input_error(file.string() + ": this is the database being imported into");
          continue;
        }
        done_.push_back({file.string(), {}});
        import_file(file, settings);
      }
    }
    if (asked_->as_rounds) done_ = {{counted(done_.size(), "file"), {}}};
    for (run_record& each : rounds.finish()) store(std::move(each));
    for (const series_info& each : list_series(*db_, ""))
      names_.note(each.target, each.cell, each.measured.name, false);
    for (const std::string& each : names_.warnings()) warn(each);
    review_findings(*db_);
    return done_;
  }

 private:
  void warn(const std::string& message) {
    if (warned_.insert(message).second) asked_->settings.warn(message);
  }

  // There is no repository to ask. So the main line is a branch of the usual name, or else the one
  // that the experiment's history follows.
  [[nodiscard]] bool is_on_side_branch(const run_record& run) const {
    const std::string& branch = run.info.git_branch;
    if (branch.empty() || branch == "main" || branch == "master") return false;
    return std::ranges::any_of(run.experiments, [&](const experiment_info& each) {
      const std::string main = main_branch_of(*db_, each.name, false);
      return !main.empty() && main != branch;
    });
  }

  void store(run_record run) {
    if (is_digits(run.info.label))
      warn("some runs have a number as their label; as a RUN, a number is always an id");
    check_namesakes(run);
    check_stand_in(run);
    check_machine(run);
    brought_.insert(run.info.uuid);
    for (const cell_record& cell : run.cells) {
      for (const result& each : cell.results)
        names_.note(run.info.target, cell.identity, each.measured.name, true);
    }
    ++done_.back().runs[merge_run(*db_, std::move(run), asked_->replace)];
  }

  void check_namesakes(run_record& run) {
    const bool has_no_date = run.info.started_at == asked_->settings.now;
    if (has_no_date && run.info.label.empty()) return;
    std::vector<run_info> older = namesakes_of(*db_, run, has_no_date);
    std::erase_if(older, [&](const run_info& each) {
      if (!brought_.contains(each.uuid)) return false;
      warn(
          fmt::format("{}: run {}, which this command also brings, has the same target, name and "
                      "date, but other content. Both are kept",
                      done_.back().name, each.id));
      return true;
    });
    if (asked_->replace && !older.empty() && older.front().started_at != older.back().started_at) {
      throw input_error(
          fmt::format("it has no date, so it could correct any of the {} runs called {}; give it "
                      "the `started_at` "
                      "of the one to replace",
                      older.size(), json_quote(run.info.label)));
    }
    // The newest first, since its figures may have corrected the others'.
    std::ranges::reverse(older);
    for (const run_info& each : older) {
      if (!asked_->replace) {
        warn(
            fmt::format("{0}: run {1} has the same target, name and date, but other content. Both "
                        "are kept; `import --replace` or `gpusweep remove {1}` drops the older",
                        done_.back().name, each.id));
      } else {
        warn(replacement_note(each.id, supersede(*db_, each.id, run)));
      }
    }
  }

  // Nothing in such a file tells a second machine from a second run on the first.
  void check_stand_in(const run_record& run) {
    const std::string& target = run.info.target;
    // With these, check_machine() can.
    const bool describes_machine =
        run.environment.contains("cpu") || run.environment.contains("num_cpus");
    if (!run.is_from_other_tool || !asked_->settings.target.empty() || !is_stand_in(target) ||
        describes_machine || !continues_a_history(*db_, run))
      return;
    throw input_error(
        fmt::format("the file names no machine, and the target {0} already has its benchmarks from "
                    "another such "
                    "file. Name its machine with --as-target NAME, or pass --as-target {0} if it "
                    "is the same one",
                    target));
  }

  void check_machine(const run_record& run) {
    const fact_map before = facts_before(*db_, run.info);
    if (const std::string difference = machine_difference(before, run.environment);
        !difference.empty()) {
      const std::string fault = fmt::format("the target {} already stands for another machine: {}",
                                            run.info.target, difference);
      // --as-target doesn't rename the runs of a database or an export.
      if (asked_->settings.target.empty() && run.is_from_other_tool)
        throw input_error(fault + ". Give this one a name with --as-target");
      warn(fault);
    }
    const auto differs = [&](const char* key) {
      return fact_or_empty(before, key) != fact_or_empty(run.environment, key);
    };
    if (before.contains("host") && !differs("host") && (differs("host_cpu") || differs("device"))) {
      warn(
          fmt::format("the target {} covers different hardware under one host name; if those are "
                      "two machines, name a target for each in its gpusweep.yaml",
                      run.info.target));
    }
  }

  connection* db_;
  const import_request* asked_;
  std::vector<imported_file> done_;
  lookalike_finder names_;
  std::set<std::string> warned_;
  std::set<std::string> brought_;  // the UUIDs of the runs in this command's files
};

}  // namespace

std::vector<imported_file> import_into(const fs::path& database, const import_request& asked) {
  const bool is_new = !fs::exists(database);
  connection db = open_for_writing(database);
  std::vector<imported_file> done;
  try {
    db.write([&] { done = import_job(db, asked).run(); });
  } catch (const std::exception&) {
    // A refused import must not leave an empty database behind either.
    if (is_new) remove_if_unused(std::move(db));
    throw;
  }
  return done;
}

}  // namespace gpusweep
