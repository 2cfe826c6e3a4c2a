#pragma once

#include "analysis/history/change_detector.hpp"
#include "experiment/experiment_file.hpp"
#include "store/reading/past_reader.hpp"

// The figures of a night that its own run can't hold against their series. Each kind becomes some
// cells with a past, which a change_detector judges as it does any run.

namespace gpusweep {

// The reader must outlive the result.
past_source past_of(past_reader& reader);

struct second_look {
  run_record run;  // the night's, with only these cells
  past_source past;
  std::map<cell_name, std::string> remarks;  // for the notes of their changes
};

// The cells that failed in the night's run and ran in its repeat, with the repeat's figures and
// with the claims that only these decide. It tells the reader of them.
second_look recovered_cells(const run_record& tonight, const run_record& repeat,
                            const std::vector<experiment>& experiments, past_reader& reader);

// The winners that have taken another's place, each with only its objective, and with that one's
// past.
second_look new_winners(std::int64_t tonight, const std::vector<experiment>& experiments,
                        past_reader& reader);

}  // namespace gpusweep
