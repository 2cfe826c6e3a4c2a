#pragma once

#include <deque>
#include <mutex>

#include "engine/run/scheduler.hpp"
#include "engine/tune/winner_search.hpp"

namespace gpusweep {

// All the searches on one target. Its Slurm jobs share them, and take turns by the mutex.
struct target_searches {
  std::string target;
  std::size_t jobs = 1;
  std::vector<experiment> experiments;
  std::map<std::string, tuning_history> histories;  // by experiment
  std::deque<winner_search> searches;
  std::mutex mutex;
};

// Measures the tries and the finals that the searches ask for, one search after another. The job
// that hears a search's last try takes its finals. `stored` is the run that is resumed, with its
// samples, or null. `shared` must outlive the scheduler.
scheduler_maker tuning_scheduler_for(target_searches& shared, const run_record* stored = nullptr);

}  // namespace gpusweep
