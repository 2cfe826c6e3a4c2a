#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/name_index.hpp"
#include "model/cell.hpp"
#include "model/measure_settings.hpp"
#include "model/results/round_outcome.hpp"
#include "model/tuning.hpp"

// A run as it is stored, exported and analysed. An empty string stands for "not known".
namespace gpusweep {

struct run_info {
  std::int64_t id = 0;
  std::string uuid;
  std::string label;
  std::string target;
  std::string device;
  std::string hardware;  // tells apart devices of one name: SM count, memory and host
  std::string power_mode;
  std::string started_at;
  std::string finished_at;
  run_status status = run_status::running;
  run_kind kind = run_kind::full;
  run_source source = run_source::measured;
  std::string git_commit;
  std::optional<bool> git_dirty;
  std::string git_branch;
  bool is_on_side_branch = false;  // rather than on the main line of history
  bool is_judged = false;          // `nightly` has held it against its history
  std::optional<std::int64_t> seed;
  std::string detail;  // why it is unfinished
};

struct experiment_info {
  std::string name;
  std::string plugin;
  int method = 1;
  std::string description;
  std::string path;
  std::shared_ptr<const std::string> text;  // the whole file, which may hold others too; or null
  measure_settings measure;
  std::vector<kernel_file> files;  // of its own kernels, or of its program
};

// A comparison holds each experiment twice. The older version has this after its name.
inline constexpr std::string_view base_suffix = " (base)";

// A cell's experiment and its key.
using cell_name = std::pair<std::string, std::string>;

struct cell_identity {
  std::string experiment;
  std::string plugin;
  std::string key;
  std::string settings;  // cell::settings_text()
  std::string params;    // cell::params_json()
};

struct summary {
  double value = 0;
  std::optional<double> ci_low;
  std::optional<double> ci_high;
  std::optional<double> p99;
  std::int64_t rounds = 0;
  std::int64_t samples = 0;
  // NOLINTNEXTLINE(readability-redundant-member-init): with it, a braced list may leave it out
  std::optional<double> resolution{};  // one tick of its clock, where that was recorded
};

// Figures that change sign, or start from zero, have a difference but no ratio.
inline std::optional<double> ratio_between(double before, double after) {
  const bool has_one = before > 0 && after >= 0 && std::isfinite(after / before);
  return has_one ? std::optional(after / before) : std::nullopt;
}

struct round_record {
  int round = 0;  // counted from 1
  double value = 0;
  std::vector<double> samples;  // empty if pruned or not loaded
};

struct result {
  metric measured;
  std::optional<summary> total;  // only for an ok cell
  std::vector<round_record> rounds;

  // Multiplies every figure, as for another unit.
  void scale(double factor);
};

struct series_record {
  std::string name;
  int round = 0;
  std::vector<double> values;
};

struct attachment {
  std::string name;
  int round = 0;
  std::string data;
};

struct cell_record {
  cell_identity identity;
  cell_status status = cell_status::pending;
  std::string detail;
  std::string resolved_blocks;
  std::string resolved_threads;
  int rounds_done = 0;
  bool verified = true;         // false if its outputs were compared with nothing
  bool is_questioned = false;   // its plugin doubts its figures, so it is never ranked best
  std::vector<result> results;  // a cell that isn't ok may list metrics that have no figures
  std::vector<series_record> series;
  std::vector<attachment> attachments;
  std::vector<telemetry> sensors;
  name_index results_by_name;

  [[nodiscard]] const result* find(std::string_view metric_name) const;

  // Why the device was throttled in some round. Empty if it never was.
  [[nodiscard]] std::string throttle() const;

  [[nodiscard]] bool is_unverified() const { return status == cell_status::ok && !verified; }
};

// The database and the exports have no place for cell_record::is_questioned but the note. Only what
// makes a record of a note may call this.
inline bool has_questioned_mark(std::string_view note) {
  return note.find("questioned: ") != std::string_view::npos;
}

struct claim_record {
  std::string experiment;
  std::string claim;
  std::string cell;
  std::string unit;  // "ratio" for a relative claim
  std::optional<double> value;
  std::optional<double> ci_low;
  std::optional<double> ci_high;
  std::string bound;  // "above 1.5"
  claim_verdict verdict = claim_verdict::not_applicable;
  std::string note{};  // NOLINT(readability-redundant-member-init): so it may be left out

  // Its name in a change_record.
  [[nodiscard]] std::string as_metric() const { return "claim: " + claim; }
};

// What is behind a regression.
struct attribution {
  change_cause cause = change_cause::unknown;
  std::string first_bad_commit;
  std::string evidence;
};

// What `nightly` found in a cell of this run. Without a metric it is about its status.
struct change_record {
  std::string experiment;
  std::string cell;
  std::string metric;
  std::string unit;
  std::optional<double> before;
  std::optional<double> after;
  change_verdict verdict = change_verdict::unconfirmed;
  std::string note;
  // NOLINTBEGIN(readability-redundant-member-init): with it, a braced list may leave them out
  std::optional<attribution> behind{};
  std::optional<std::int64_t> last_good_run{};  // an export doesn't keep it
  // NOLINTEND(readability-redundant-member-init)

  // The note, and then the cause, if that was sought.
  [[nodiscard]] std::string note_and_cause() const;
  [[nodiscard]] std::optional<double> ratio() const {
    return before && after ? ratio_between(*before, *after) : std::nullopt;
  }
  [[nodiscard]] bool is_about(const cell_identity& which) const {
    return cell == which.key && experiment == which.experiment;
  }
};

// Somebody has accepted what began in this run: a figure's slowdown, a failed claim or, without a
// metric, a cell's failure.
struct acceptance_record {
  std::string experiment;
  std::string cell;
  std::string metric;
  std::optional<double> level;  // of a slowdown, as it was then
  std::string why;
  std::string accepted_at;
};

struct run_record {
  run_info info;
  fact_map environment;
  std::vector<experiment_info> experiments;
  std::vector<cell_record> cells;
  std::vector<claim_record> claims;
  std::vector<change_record> changes;
  std::vector<search_record> searches;
  name_index experiments_by_name;
  bool is_from_other_tool = false;  // it has just been read from that tool's file
  // NOLINTNEXTLINE(readability-redundant-member-init): with it, a braced list may leave it out
  std::vector<acceptance_record> acceptances{};

  [[nodiscard]] const experiment_info* find_experiment(std::string_view name) const;

  // Whether the cell failed, and `nightly` didn't find it fine when it was repeated.
  [[nodiscard]] bool has_lasting_failure(const cell_record& cell) const;

  // A failed cell or a failed claim.
  [[nodiscard]] bool has_findings() const;
};

// Finds the cells of a run, which must outlive this. A null run has none.
class cell_index {
 public:
  explicit cell_index(const run_record* run);

  [[nodiscard]] const cell_record* find_cell(const cell_identity& cell) const;

 private:
  std::map<std::array<std::string_view, 3>, const cell_record*> cells_;
};

// A run for each of its experiments, in their order, with only that one's cells, claims,
// changes and searches.
std::vector<run_record> split_by_experiment(run_record run);

// What tells that two runs of another tool come from different machines, whatever their targets are
// called: "num_cpus is 12 and 4". Empty if nothing does.
std::string machine_difference(const fact_map& a, const fact_map& b);

cell_identity identify(const std::string& experiment, const std::string& plugin, const cell& which);

// "1a2b3c4", with a plus if the tree had changes.
std::string short_commit(const run_info& run);

// run_info::hardware, from a worker's facts.
std::string hardware_of(const fact_map& facts);

// Refuses a label that would read as an id, as `latest`, or as TARGET@RUN.
void check_label(std::string_view label);

}  // namespace gpusweep
