#include "engine/run/sequential_scheduler.hpp"

#include "analysis/judge/round_count_rule.hpp"
#include "engine/run/round_ledger.hpp"
#include "engine/run/round_scheduler.hpp"

namespace gpusweep {
namespace {

// The baseline has survived whatever ends the pass, so a failure is a difference too.
claim_record claim_of_outputs(const run_cell& measured, const round_outcome& outcome) {
  claim_record made;
  made.experiment = measured.experiment->name;
  made.claim = same_outputs_claim;
  made.cell = measured.which.key;
  made.note = outcome.detail;
  if (outcome.status == cell_status::ok && outcome.verified) made.verdict = claim_verdict::holds;
  if (outcome.status == cell_status::unsupported) made.verdict = claim_verdict::inconclusive;
  if (is_failure(outcome.status)) made.verdict = claim_verdict::fails;
  return made;
}

class sequential_scheduler : public round_scheduler {
 public:
  sequential_scheduler(const run_info& run, std::vector<question> questions)
      : round_scheduler(run), questions_(std::move(questions)) {
    for (const question& each : questions_) baselines_[each.cells.back()] = each.baseline;
  }

  void take(const run_cell& measured, const round_outcome& outcome) override {
    ledger_.take(measured, outcome);
  }

  void take_pass(const run_cell& measured, const pass& which,
                 const round_outcome& outcome) override {
    if (&which == &output_comparison) findings_.push_back(claim_of_outputs(measured, outcome));
    ledger_.take_figures(measured, outcome);
  }

  void take_facts(const fact_map& facts) override { ledger_.take_facts(facts); }

  [[nodiscard]] std::vector<claim_record> findings() const override { return findings_; }

 protected:
  void review(run_cells cells, std::vector<int>& rounds) override {
    for (const question& each : questions_) {
      const int wanted = rounds_for(each, cells, rounds[each.cells.back()]);
      for (const std::size_t index : each.cells) rounds[index] = wanted;
    }
  }

  // No round is known to be the last until it has been weighed.
  [[nodiscard]] round_request request_for(const run_cell& next, std::size_t position,
                                          int rounds_left) const override {
    round_request made{position, rounds_left};
    const auto own = baselines_.find(position);
    if (next.rounds_done > 0 || own == baselines_.end() || !own->second) return made;
    made.further_pass = &output_comparison;
    made.baseline_of_pass = own->second;
    return made;
  }

  // Whichever cell comes second finds the device warm, so they take turns.
  [[nodiscard]] cell_positions order(std::size_t /*cells*/, int round) const override {
    cell_positions all;
    for (const std::size_t index : shuffled(questions_.size(), round)) {
      cell_positions own = questions_[index].cells;
      if ((index + static_cast<std::size_t>(round)) % 2 == 0) std::ranges::reverse(own);
      all.insert(all.end(), own.begin(), own.end());
    }
    return all;
  }

 private:
  int rounds_for(const question& asked, run_cells cells, int so_far) {
    const run_cell& last = cells[asked.cells.back()];
    const int least = std::min(asked.least_rounds, last.experiment->measure.rounds);
    const auto has_ended = [&](std::size_t i) { return cells[i].status != cell_status::pending; };
    if (std::ranges::any_of(asked.cells, has_ended)) return least;
    const round_count_rule rule(last.experiment->measure.rounds);
    const int done = last.rounds_done;
    if (done == 0) return rule.next_look(std::max(0, least - 1));
    if (done < so_far) return so_far;
    if (!asked.weigh) return done;

    const std::vector<comparison> found = asked.weigh(
        transformed(asked.cells, [&](std::size_t i) { return ledger_.record_of(cells[i]); }));
    if (found.empty()) return std::min(asked.rounds_if_none, last.experiment->measure.rounds);
    int wanted = done;
    for (const comparison& each : found) {
      if (rule.standing_of(each, done, questions_.size() * found.size()) != standing::open)
        continue;
      wanted = std::max(wanted,
                        asked.has_strict_limit ? rule.next_look(done) : rule.next_look(done, each));
    }
    return wanted;
  }

  std::vector<question> questions_;
  std::map<std::size_t, std::shared_ptr<const output_baseline>> baselines_;
  std::vector<claim_record> findings_;
  round_ledger ledger_{false};
};

}  // namespace

scheduler_maker sequential_scheduler_for(std::vector<question> questions) {
  return [questions = std::move(questions)](const run_info& run) {
    return std::make_unique<sequential_scheduler>(run, questions);
  };
}

}  // namespace gpusweep
