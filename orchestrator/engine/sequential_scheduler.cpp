#include "engine/sequential_scheduler.hpp"

#include "analysis/round_count_rule.hpp"
#include "engine/round_ledger.hpp"
#include "engine/round_scheduler.hpp"

namespace gpusweep {
namespace {

class sequential_scheduler : public round_scheduler {
 public:
  sequential_scheduler(const run_info& run, std::vector<question> questions)
      : round_scheduler(run), questions_(std::move(questions)) {}

  void take(run_cell& measured, const round_outcome& outcome) override {
    ledger_.take(measured, outcome, false);
  }

  void take_pass(const run_cell& measured, const round_outcome& outcome) override {
    ledger_.take(measured, outcome, true);
  }

  void take_facts(const fact_map& facts) override { ledger_.take_facts(facts); }

 protected:
  void review(std::vector<run_cell>& cells) override {
    for (const question& each : questions_) {
      const int rounds = rounds_for(each, cells);
      cells[each.cells.back()].baseline = each.baseline;
      for (const std::size_t index : each.cells) {
        run_cell& one = cells[index];
        one.may_go_on = rounds > one.rounds_done;
        one.rounds = std::max(rounds, one.rounds_done);
      }
    }
  }

  // Whichever cell comes second finds the device warm, so they take turns.
  [[nodiscard]] batch order(std::size_t /*cells*/, int round) const override {
    batch all;
    for (const std::size_t index : shuffled(questions_.size(), round)) {
      batch own = questions_[index].cells;
      if ((index + static_cast<std::size_t>(round)) % 2 == 0) std::ranges::reverse(own);
      all.insert(all.end(), own.begin(), own.end());
    }
    return all;
  }

 private:
  int rounds_for(const question& asked, const std::vector<run_cell>& cells) {
    const run_cell& last = cells[asked.cells.back()];
    const int least = std::min(asked.least_rounds, last.experiment->measure.rounds);
    const auto has_ended = [&](std::size_t i) { return cells[i].status != cell_status::pending; };
    if (std::ranges::any_of(asked.cells, has_ended)) return least;
    const round_count_rule rule(last.experiment->measure.rounds);
    const int done = last.rounds_done;
    if (done == 0) return rule.next_look(std::max(0, least - 1));
    if (done < last.rounds) return last.rounds;
    if (!asked.weigh) return done;

    const std::vector<comparison> found = asked.weigh(
        transformed(asked.cells, [&](std::size_t i) { return ledger_.record_of(cells[i]); }));
    if (found.empty()) return std::min(asked.rounds_if_none, last.experiment->measure.rounds);
    const auto is_open = [&](const comparison& each) {
      return rule.standing_of(each, done, questions_.size() * found.size()) == standing::open;
    };
    return std::ranges::any_of(found, is_open) ? rule.next_look(done) : done;
  }

  std::vector<question> questions_;
  round_ledger ledger_{false};
};

}  // namespace

scheduler_maker sequential_scheduler_for(std::vector<question> questions) {
  return [questions = std::move(questions)](const run_info& run) {
    return std::make_unique<sequential_scheduler>(run, questions);
  };
}

}  // namespace gpusweep
