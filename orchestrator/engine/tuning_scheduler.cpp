#include "engine/tuning_scheduler.hpp"

#include <fmt/format.h>

#include "engine/round_ledger.hpp"
#include "model/readable.hpp"
#include "targets/builders.hpp"

namespace gpusweep {
namespace {

// How an experiment's tries are measured: first at a glance, and those that might be good again.
struct trial_settings {
  experiment_info glance;
  experiment_info second_look;

  explicit trial_settings(const experiment& of) : glance(of.info), second_look(of.info) {
    const tuning_goal& goal = of.tune->goal;
    measure_settings& brief = second_look.measure;
    for (const pass& each : all_passes) brief.passes[std::string(each.name)] = false;
    brief.passes[of.plugin->metric_named(goal.objective.name).pass] = true;
    for (const claim& each : goal.bounds)
      brief.passes[of.plugin->metric_named(each.measured.name).pass] = true;
    glance.measure = brief;
    if (std::ranges::any_of(goal.bounds, &statistic::is_pooled, &claim::taken)) return;
    brief.budget /= 4;
    glance.measure.budget /= 16;
    glance.measure.min_samples = std::min(brief.min_samples, 2);
  }
};

class tuning_scheduler : public scheduler {
 public:
  tuning_scheduler(target_searches& shared, const run_record* stored)
      : shared_(&shared), stored_(stored) {
    for (const experiment& each : shared.experiments) settings_.emplace(each.info.name, each);
    for (const winner_search& each : shared.searches) changed_.push_back(&each);
    if (stored != nullptr) changed_.clear();
  }

  void resume(std::vector<run_cell>& cells) override {
    const std::scoped_lock turn(shared_->mutex);
    if (stored_ != nullptr) adopt(*std::exchange(stored_, nullptr), cells);
  }

  batch next(std::vector<run_cell>& cells) override {
    const std::scoped_lock turn(shared_->mutex);
    for (;;) {
      if (batch due = in_finals_ != nullptr ? go_on_with_finals(cells) : go_on_with_tries(cells);
          !due.empty())
        return due;
      if (!begin_more(cells)) return {};
    }
  }

  void take(run_cell& measured, const round_outcome& outcome) override {
    ledger_.take(measured, outcome, false);
  }

  void take_pass(const run_cell& measured, const round_outcome& outcome) override {
    ledger_.take(measured, outcome, true);
  }

  void take_facts(const fact_map& facts) override {
    ledger_.take_facts(facts);
    facts_ = facts;
  }

  std::vector<search_record> changed_searches() override {
    const std::scoped_lock turn(shared_->mutex);
    return transformed(std::exchange(changed_, {}), [](auto* each) { return each->record(); });
  }

  [[nodiscard]] outlook look_ahead() const override {
    const std::scoped_lock turn(shared_->mutex);
    double left = 0;
    for (const winner_search& each : shared_->searches) left += each.tries_left();
    outlook made{static_cast<std::size_t>(left) / shared_->jobs, ""};
    if (open_.empty()) return made;
    const search_record now = open_.front().search->so_far();
    made.stage = fmt::format("{}: {} tried", now.title(), now.tried);
    if (now.value) made.stage += ", best " + readable(*now.value, now.unit);
    return made;
  }

  [[nodiscard]] bool has_nothing_left() const override {
    const std::scoped_lock turn(shared_->mutex);
    return std::ranges::all_of(shared_->searches, &search_record::has_ended,
                               &winner_search::record);
  }

 private:
  struct open_cell {
    std::size_t index;
    winner_search* search;
  };

  void note_change(const winner_search& of) {
    if (std::ranges::count(changed_, &of) == 0) changed_.push_back(&of);
  }

  void adopt(const run_record& stored, std::vector<run_cell>& cells) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      places_[{cells[i].experiment->name, cells[i].which.key}] = i;
      if (cells[i].status == cell_status::pending) adopt_cell(stored.cells.at(i), i, cells[i]);
    }
    for (const search_record& own : stored.searches) {
      for (winner_search& each : shared_->searches) {
        if (own.stage == search_stage::finals && own.is_same_search(each.record()))
          in_finals_ = &each;
      }
    }
  }

  void adopt_cell(const cell_record& stored, std::size_t index, run_cell& waiting) {
    const value_map values = parse_settings(stored.identity.settings);
    const auto search = std::ranges::find_if(shared_->searches, [&](const winner_search& each) {
      const search_record& record = each.record();
      return !record.has_ended() && record.experiment == stored.identity.experiment &&
             record.holds(values);
    });
    waiting.rounds = waiting.rounds_done;
    if (search == shared_->searches.end()) return;
    ledger_.restore(stored);
    open_.push_back({index, &*search});
    prepare(waiting, *search);
  }

  void prepare(run_cell& next, winner_search& of) const {
    next.is_trial = next.may_go_on = of.record().stage == search_stage::trying;
    next.is_finalist = !next.is_trial;
    next.baseline = of.baseline_of(next.which);
    next.experiment = next.is_trial ? &settings_.at(of.of().info.name).glance : &of.of().info;
    next.rounds = std::max(next.rounds_done, next.is_trial ? 1 : of.rounds_of_finals());
  }

  void open(std::vector<cell> chosen, winner_search& of, std::vector<run_cell>& cells) {
    for (cell& each : chosen) {
      const auto [place, is_new] = places_.try_emplace({of.of().info.name, each.key}, cells.size());
      if (is_new) cells.emplace_back();
      run_cell& next = cells[place->second] = {of.of().plugin, nullptr, std::move(each)};
      next.starts_over = !is_new;
      prepare(next, of);
      open_.push_back({place->second, &of});
    }
  }

  batch go_on_with_tries(std::vector<run_cell>& cells) {
    batch due;
    std::erase_if(open_, [&](const open_cell& each) {
      run_cell& tried = cells[each.index];
      if (tried.rounds_left() == 0) {
        const cell_record heard = ledger_.record_of(tried);
        if (tried.rounds_done != 1 || !each.search->is_promising(heard)) {
          tried.may_go_on = false;
          ledger_.forget(tried);
          each.search->hear_try(heard);
          note_change(*each.search);
          return true;
        }
        tried.experiment = &settings_.at(tried.experiment->name).second_look;
        ++tried.rounds;
      }
      due.push_back(each.index);
      return false;
    });
    return due;
  }

  // Whichever cell comes first finds the device cold, so they take turns.
  batch go_on_with_finals(std::vector<run_cell>& cells) {
    std::map<int, batch> by_rounds_done;
    for (const open_cell& each : open_) {
      const run_cell& finalist = cells[each.index];
      if (finalist.rounds_left() > 0) by_rounds_done[finalist.rounds_done].push_back(each.index);
    }
    if (!by_rounds_done.empty()) {
      auto& [done, due] = *by_rounds_done.begin();
      std::ranges::rotate(due, due.begin() + done % std::ssize(due));
      return due;
    }
    for (const open_cell& each : std::exchange(open_, {})) {
      each.search->hear_finalist(ledger_.record_of(cells[each.index]));
      ledger_.forget(cells[each.index]);
    }
    return {};
  }

  bool begin_finals(winner_search& of, std::vector<run_cell>& cells) {
    open(of.next_finalists(), of, cells);
    note_change(of);
    in_finals_ = open_.empty() ? nullptr : &of;
    return !open_.empty();
  }

  bool begin_more(std::vector<run_cell>& cells) {
    if (in_finals_ != nullptr && begin_finals(*in_finals_, cells)) return true;
    for (winner_search& each : shared_->searches) {
      if (each.record().stage != search_stage::trying) continue;
      open(each.next_tries(builds_at_once(*each.of().plugin, facts_)), each, cells);
      if (!open_.empty() || (!each.is_awaiting() && begin_finals(each, cells))) return true;
    }
    return false;
  }

  target_searches* shared_;
  const run_record* stored_;
  std::map<std::string, trial_settings> settings_;
  round_ledger ledger_{true};
  fact_map facts_;
  std::map<cell_name, std::size_t> places_;
  std::vector<open_cell> open_;
  winner_search* in_finals_ = nullptr;
  std::vector<const winner_search*> changed_;
};

}  // namespace

scheduler_maker tuning_scheduler_for(target_searches& shared, const run_record* stored) {
  return [&shared, stored](const run_info& /*run*/) {
    return std::make_unique<tuning_scheduler>(shared, stored);
  };
}

}  // namespace gpusweep
