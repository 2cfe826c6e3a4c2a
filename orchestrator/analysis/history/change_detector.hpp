#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "analysis/history/baseline.hpp"
#include "analysis/history/night.hpp"
#include "analysis/judge/comparison.hpp"

namespace gpusweep {

// What came before a run on its target. Earlier runs have their rounds.
struct past_source {
  std::function<series_history(const cell_identity&, const metric&)> history;  // ends with the run
  std::function<const run_record&(std::int64_t id)> run;
  std::function<const run_record*(const std::string& experiment)> previous;  // null if none had it

  // Whether it has been reported as broken, and not as fixed since. What a run by hand saw doesn't
  // count.
  std::function<bool(const std::string& experiment, const std::string& cell,
                     const std::string& metric)>
      is_broken;
};

// Judges a run against its target's history, in two steps. Suspects are picked by their uncorrected
// p, which misses little. They are measured again, and the fresh data alone decide.
class change_detector {
 public:
  // Both must outlive this. The run needs its rounds.
  change_detector(const run_record& tonight, const past_source& past);

  // The cells that should be measured again.
  [[nodiscard]] std::set<cell_name> suspects() const;

  // Whether one of the experiment's suspects is an event that was rare or absent before, such as a
  // slow execution.
  [[nodiscard]] bool suspects_rare_event(const std::string& experiment) const;

  // The figures that decide, and have no history.
  [[nodiscard]] const std::vector<figure_name>& newcomers() const { return newcomers_; }

  // How a suspect's fresh rounds compare with the past. Nothing for one that had failed. It reads
  // no more of the past than the constructor did.
  [[nodiscard]] std::vector<comparison> weigh(const cell_record& again, int most_rounds) const;

  // Worst first. `repeat` is the suspects' run, which a round_count_rule has ended, or null. A
  // failure that didn't come again is `unconfirmed`, and has the repeat as its last good run.
  [[nodiscard]] std::vector<change_record> conclude(const run_record* repeat) const;

  // The suspects whose extra slow executions came again in the repeat, and those that it finds
  // worse again on a second night in a row. A short history may have too few rounds to confirm
  // them.
  [[nodiscard]] std::set<figure_name> slow_again(const run_record& repeat) const;

 private:
  struct suspect {
    const cell_record* cell;
    const result* figure;  // null for a cell that failed
    baseline against;
    change_record change;               // if it is confirmed
    std::optional<change_record> late;  // if it isn't
    bool is_paired = false;
    bool has_slow_executions = false;
  };

  const cell_record* cell_in(const run_record* earlier, const cell_identity& cell) const;
  void watch_status(const cell_record& cell, const run_record* previous);
  void watch_figure(const cell_record& cell, const result& figure);
  void watch_claim(const claim_record& claim);
  [[nodiscard]] std::optional<judged_side> rounds_in(std::span<const history_point> runs,
                                                     const cell_record& cell,
                                                     const result& figure) const;
  void read_rounds_before_doubt(const cell_record& cell, const result& figure,
                                baseline& against) const;
  void drop_step_between_modes(const cell_record& cell, const result& figure,
                               baseline& against) const;
  [[nodiscard]] std::optional<result> restated_previous(const cell_record& cell,
                                                        const result& figure,
                                                        const baseline& against) const;
  [[nodiscard]] std::optional<change_record> follow_summary(const cell_record& cell,
                                                            const result& figure,
                                                            baseline& against) const;
  [[nodiscard]] std::optional<comparison> hidden_worsening(const cell_record& cell,
                                                           const result& figure,
                                                           baseline& against) const;
  [[nodiscard]] comparison compare(const cell_record& cell, const result& figure,
                                   const baseline& against, std::optional<look> looked) const;
  [[nodiscard]] comparison first_look(const cell_record& cell, const result& figure,
                                      baseline& against) const;
  [[nodiscard]] std::optional<comparison> compare_repeat(const suspect& each,
                                                         const cell_record* again,
                                                         const run_record* repeat) const;
  std::optional<double> weigh_repeat(const suspect& each, const cell_record* again,
                                     const run_record* repeat, change_record& change) const;
  void keep_in_doubt(const suspect& each, const cell_record* again, const run_record* repeat,
                     change_record& change) const;

  const run_record* tonight_;
  const past_source* past_;
  std::vector<suspect> suspects_;
  std::vector<change_record> certain_;
  std::vector<figure_name> newcomers_;
  mutable std::map<const run_record*, cell_index> earlier_cells_;
};

}  // namespace gpusweep
