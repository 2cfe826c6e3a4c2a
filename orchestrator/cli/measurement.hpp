#pragma once

#include <optional>
#include <vector>

#include "cli/context.hpp"
#include "experiment/experiment_file.hpp"
#include "report/progress_bar.hpp"
#include "runner/runner.hpp"
#include "store/run_writer.hpp"

namespace gpusweep {

// One run on one target, from the runner into the store. Nothing is stored until the target has
// answered, and from then on every round as it arrives.
class measurement : private run_observer {
 public:
  // A new run. `run` has the label, kind, seed and commit.
  measurement(context& shared, target where, run_info run,
              const std::vector<experiment>& experiments);

  // The rest of a stored run.
  measurement(context& shared, target where, run_record stored);

  // Gives the run's id. On an exception, what was stored is marked as interrupted.
  std::int64_t run_to_end();

 private:
  void on_device(const fact_map& facts) override;
  void on_round(std::size_t index, int round, const round_outcome& outcome) override;

  run_writer& writer();
  std::vector<claim_record> judge_claims();
  void give_up();

  std::filesystem::path database_path_;
  target target_;
  run_record run_;
  std::vector<job> jobs_;  // in the order of the run's cells
  std::vector<experiment> with_claims_;
  std::optional<connection> db_;
  std::optional<run_writer> writer_;
  progress_bar progress_;
  std::size_t rounds_done_ = 0;
  std::size_t rounds_left_ = 0;
};

}  // namespace gpusweep
