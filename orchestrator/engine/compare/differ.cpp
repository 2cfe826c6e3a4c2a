#include "engine/compare/differ.hpp"

#include <fmt/format.h>

#include "analysis/judge/pairing.hpp"
#include "experiment/stored_cell_filter.hpp"
#include "model/readable.hpp"
#include "store/database.hpp"
#include "store/reading/history_reader.hpp"
#include "store/reading/run_reader.hpp"

namespace gpusweep {
namespace {

// A counter says nothing of a time beside it, so the metrics that decide count where there are any.
bool judges_any_cell(const std::vector<diff_row>& rows) {
  const bool any_decides =
      std::ranges::any_of(rows, [](const diff_row& row) { return row.measured.decides; });
  return std::ranges::any_of(rows, [&](const diff_row& row) {
    const bool is_judged = row.figures.p || row.outcome == verdict::broken ||
                           row.outcome == verdict::changed || row.outcome == verdict::equivalent;
    return is_judged && (row.measured.decides || !any_decides);
  });
}

// Keeps the newest run of each experiment on each target.
class newest_experiments {
 public:
  void add(run_record run) {
    run.info.id = 0;
    for (run_record& part : split_by_experiment(std::move(run))) {
      const auto [position, is_new] =
          positions_.try_emplace({part.info.target, part.experiments.front().name}, parts_.size());
      if (is_new) {
        parts_.push_back(std::move(part));
      } else if (rank(part) >= rank(parts_[position->second])) {
        parts_[position->second] = std::move(part);
      }
    }
  }

  // One run for each target, which has the facts of its newest.
  std::vector<run_record> take(
      const std::function<void(const experiment_info&, const run_info&)>& note_older) {
    std::ranges::sort(parts_, [](const run_record& a, const run_record& b) {
      return std::tuple(rank(b), a.info.target, a.experiments.front().name) <
             std::tuple(rank(a), b.info.target, b.experiments.front().name);
    });
    std::vector<run_record> all;
    for (run_record& part : parts_) {
      const auto whole = std::ranges::find(all, part.info.target,
                                           [](const auto& each) { return each.info.target; });
      if (whole == all.end()) {
        all.push_back(std::move(part));
      } else if (rank(part).first == rank(*whole).first) {
        if (part.info.uuid != whole->info.uuid) note_older(part.experiments.front(), part.info);
        whole->experiments.push_back(part.experiments.front());
        std::ranges::move(part.cells, std::back_inserter(whole->cells));
        std::ranges::move(part.claims, std::back_inserter(whole->claims));
        std::ranges::move(part.changes, std::back_inserter(whole->changes));
      }
    }
    return all;
  }

 private:
  static std::pair<bool, std::string> rank(const run_record& run) {
    return {run.info.status == run_status::complete && run.info.kind == run_kind::full,
            run.info.started_at};
  }

  std::vector<run_record> parts_;
  std::map<std::pair<std::string, std::string>, std::size_t> positions_;
};

}  // namespace

std::vector<std::string> differ::targets_not_compared() const {
  std::vector<std::string> targets;
  const bool has_rows =
      std::ranges::any_of(sections_, [](const diff_section& each) { return !each.rows.empty(); });
  for (const diff_section& each : sections_) {
    // Beside other targets, one that supports none of the cells is no gap.
    if (!judges_any_cell(each.rows) && !(has_rows && each.rows.empty()))
      targets.push_back(each.target);
  }
  return targets;
}

void differ::two_runs(const std::string& name_a, const std::string& name_b) {
  const std::vector<run_record> all_a = runs_named(name_a);
  const std::vector<run_record> all_b = runs_named(name_b);
  for (const run_record& a : all_a) {
    for (const run_record& b : all_b) {
      if (a.info.target == b.info.target || all_a.size() + all_b.size() == 2) add_section(a, b);
    }
  }
  if (sections_.empty()) {
    throw input_error(
        fmt::format("{} and {} have no target in common; import them, and name one run of each",
                    name_a, name_b));
  }
}

void differ::two_values(const std::string& name, const std::string& a, const std::string& b) {
  const std::string key = parse_assignment(a, "--between").key;
  if (fold(key) != fold(parse_assignment(b, "--between").key)) {
    throw input_error(
        "--between takes two values of one parameter, like memory=device memory=managed");
  }
  std::set<std::string> varied{key, fold(key)};
  if (fold(key) == "grid") varied.insert({"blocks", "threads"});
  stored_cell_filter is_a(here_->plugins(), {a}, "--between");
  stored_cell_filter is_b(here_->plugins(), {b}, "--between");
  for (const run_record& run : runs_named(name)) {
    const auto pairs = pair_cells(
        run, varied, [&](const auto& cell) { return is_a.matches(cell); },
        [&](const auto& cell) { return is_b.matches(cell); });
    if (pairs.empty()) continue;
    sections_.push_back({run.info.target,
                         a + " in " + describe_run(run.info),
                         b + " in the same rounds",
                         {},
                         diff_cells(pairs, {.margin = margin_.value_or(margin_within_a_run)})});
    found_ = found_ || std::ranges::any_of(sections_.back().rows, is_finding);
  }
  if (sections_.empty())
    throw input_error(fmt::format("{} has no two cells that differ only in {} and {}", name, a, b));
}

// A stored run, or for each target in a file the newest run of each experiment.
std::vector<run_record> differ::runs_named(const std::string& name) {
  std::error_code missing;
  if (is_digits(name) || !std::filesystem::exists(name, missing) ||
      (std::filesystem::is_directory(name, missing) && name.find('/') == std::string::npos)) {
    // A label may be a folder's name too, so a folder is written with a slash.
    if (name.ends_with(".json") || name.ends_with(".csv") || name.ends_with(".db"))
      throw input_error(name + ": there is no such file");
    if (!db_) db_.emplace(open_existing(here_->database_path()));
    return {load_run(*db_, resolve_run(*db_, name), run_detail::rounds)};
  }
  newest_experiments newest;
  import_settings settings = for_files_;
  settings.deliver = [&](run_record run) { newest.add(std::move(run)); };
  for (const std::filesystem::path& file : files_to_import(name, settings))
    import_file(file, settings);
  return newest.take([&](const experiment_info& experiment, const run_info& run) {
    settings.warn(fmt::format("{}: {} is taken from an older run, {}", name, experiment.name,
                              describe_run(run)));
  });
}

void differ::add_section(const run_record& a, const run_record& b) {
  std::optional<recent_history> earlier;
  history_source history;
  if (db_ && is_same_target(a, b)) {
    earlier.emplace(*db_, a.info.started_at > b.info.started_at ? a.info : b.info);
    history = [&](const cell_identity& cell, const metric& measured) {
      return earlier->values(cell, measured);
    };
  }
  sections_.push_back({b.info.target, describe_run(a.info), describe_run(b.info),
                       environment_changes(a, b), diff_runs(a, b, margin_, history)});
  // One device being slower than another, or failing where it doesn't, is no finding.
  found_ =
      found_ || (is_same_target(a, b) && std::ranges::any_of(sections_.back().rows, is_finding));
}

}  // namespace gpusweep
