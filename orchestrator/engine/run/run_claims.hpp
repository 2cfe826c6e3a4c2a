#pragma once

#include <functional>

#include "experiment/experiment_file.hpp"
#include "store/reading/run_reader.hpp"

namespace gpusweep {

// The claims of a run's experiments.
class run_claims {
 public:
  void add(const experiment& stating);

  // Of the stored run, for judge().
  [[nodiscard]] run_detail detail_needed() const;

  [[nodiscard]] std::vector<claim_record> judge(
      const run_record& stored, const std::function<void(const std::string&)>& say) const;

 private:
  std::vector<experiment> stating_;
};

}  // namespace gpusweep
