#pragma once

#include <functional>

#include "engine/scheduler.hpp"
#include "experiment/experiment_file.hpp"
#include "store/run_reader.hpp"

namespace gpusweep {

// What a run must hold: its experiments' claims, and that cells have their baselines' outputs.
class run_claims {
 public:
  void add(experiment stating);

  // `outcome` is that of the pass `outputs`.
  void hear_outputs(const run_cell& measured, const round_outcome& outcome);

  // Of the stored run, for judge().
  [[nodiscard]] run_detail detail_needed() const;

  [[nodiscard]] std::vector<claim_record> judge(
      const run_record& stored, const std::function<void(const std::string&)>& say) const;

 private:
  std::vector<experiment> stating_;
  std::vector<claim_record> of_outputs_;
};

}  // namespace gpusweep
