#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/summary.hpp"
#include "model/manifest.hpp"
#include "model/results/run.hpp"
#include "store/connection.hpp"

namespace gpusweep {

struct stored_series;

// What a cell's newest round has yet to get.
struct owed_passes {
  std::vector<std::string> names;
  std::string memos;  // the plugin's, in whatever form the run gives them
};

// Writes one run. Each public call is one transaction.
class run_writer {
 public:
  // Stores all that the record holds: a run about to be measured, or a finished one. It gets a new
  // id, unless one is given.
  static run_writer create(connection& db, const run_record& run,
                           std::optional<std::int64_t> id = {});

  // Takes over an unfinished run. Throws input_error if a live process is still measuring it.
  static run_writer resume(connection& db, const run_info& run);

  [[nodiscard]] std::int64_t id() const { return run_.id; }

  // Facts that the run already has are kept.
  void add_facts(const fact_map& facts);

  // They follow the cells that the run already has.
  void add_cells(std::span<const cell_record> cells);

  // `position` is the cell's index in the run, and `status` its status after this round.
  void add_round(std::size_t position, const manifest& plugin, int round,
                 const round_outcome& outcome, cell_status status);

  // Further metrics and attachments of a pending cell's round.
  void add_to_round(std::size_t position, const manifest& plugin, int round,
                    const round_outcome& outcome);

  void set_owed_passes(std::size_t position, const owed_passes& owed);

  // For each cell. It isn't known of rounds that were imported, or that an earlier format held.
  [[nodiscard]] std::vector<std::optional<owed_passes>> load_owed_passes() const;

  // They replace facts of the same names.
  void set_facts(const fact_map& facts);

  // Makes a pending cell ok, with the rounds that it has.
  void end_cell(std::size_t position, const manifest& plugin);

  // Makes a cell pending again, without any round.
  void start_over(std::size_t position);

  void complete(std::span<const claim_record> claims, const fact_map& facts);
  void interrupt(const std::string& cause);

 private:
  run_writer(connection& db, run_info run) : db_(&db), run_(std::move(run)) {}

  void insert_experiment(const experiment_info& experiment, std::size_t position);
  void insert_cell(const cell_record& record);
  void finish(run_status status, const std::string& detail);
  void insert_records(std::int64_t cell, const manifest& plugin, int round,
                      const round_outcome& outcome);
  void insert_telemetry(std::int64_t cell, int round, const telemetry& read);
  void insert_claims(std::span<const claim_record> claims);
  void insert_round(const stored_series& series, const round_record& round);
  void insert_summary(std::int64_t series, const summary& total);
  void insert_series(std::int64_t cell, const series_record& series);
  void insert_attachment(std::int64_t cell, const attachment& attached);
  void withhold_bandwidth(std::int64_t cell, const manifest& plugin);
  void summarise_cell(std::int64_t cell, const manifest& plugin);
  void point_latest_at(std::int64_t cell);

  connection* db_;
  run_info run_;
  std::map<std::shared_ptr<const std::string>, std::int64_t> texts_;  // experiments share files
  std::vector<std::int64_t> cells_;                                   // ids by position
  clock_ticks ticks_;
};

// They replace any that the run has at their positions.
void add_changes(connection& db, std::int64_t run, std::span<const change_record> changes);

// Notes that `nightly` has held the run against its history.
void mark_judged(connection& db, std::int64_t run);

// A run whose process was killed still says `running`. This corrects that.
void mark_abandoned_runs(connection& db);

}  // namespace gpusweep
