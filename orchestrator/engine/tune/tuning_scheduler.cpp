#include "engine/tune/tuning_scheduler.hpp"

#include <fmt/format.h>

#include "engine/run/round_ledger.hpp"
#include "model/readable.hpp"
#include "targets/builders.hpp"

namespace gpusweep {
namespace {

// How an experiment's tries are measured: first at a glance, and those that might be good again.
struct trial_settings {
  measure_settings glance;
  measure_settings second_look;

  explicit trial_settings(const experiment& of) : second_look(of.info.measure) {
    const tuning_goal& goal = of.tune->goal;
    for (const pass& each : all_passes()) second_look.passes[std::string(each.name)] = false;
    second_look.passes[of.plugin->metric_named(goal.objective.name).pass] = true;
    for (const claim& each : goal.bounds)
      second_look.passes[of.plugin->metric_named(each.measured.name).pass] = true;
    glance = second_look;
    if (std::ranges::any_of(goal.bounds, &statistic::is_pooled, &claim::taken)) return;
    second_look.sampling.budget /= 4;
    glance.sampling.budget /= 16;
    glance.sampling.min_samples = std::min(glance.sampling.min_samples, 2);
  }
};

class tuning_scheduler : public scheduler {
 public:
  tuning_scheduler(target_searches& shared, const run_record* stored) : shared_(&shared) {
    for (const experiment& each : shared.experiments) settings_.emplace(each.info.name, each);
    if (stored != nullptr) {
      adopt(*stored);
      return;
    }
    for (const winner_search& each : shared.searches) changed_.push_back(&each);
  }

  batch next(run_cells cells) override {
    const std::scoped_lock turn(shared_->mutex);
    batch made;
    made.ended = std::exchange(unwanted_, {});
    if (in_finals_ != nullptr) {
      go_on_with_finals(cells, made);
    } else {
      go_on_with_tries(cells, made);
    }
    if (made.rounds.empty()) begin_more(made);
    if (in_finals_ == nullptr) made.purpose = round_purpose::screening;
    look_ahead(made);
    return made;
  }

  round_request recall(run_cells cells, std::size_t position) override {
    const std::scoped_lock turn(shared_->mutex);
    const auto own = std::ranges::find(open_, position, &open_cell::position);
    if (own == open_.end()) return {position};
    run_cell before = cells[position];
    --before.rounds_done;
    return request_for(*own, before);
  }

  void take(const run_cell& measured, const round_outcome& outcome) override {
    ledger_.take(measured, outcome);
  }

  void take_pass(const run_cell& measured, const pass& /*which*/,
                 const round_outcome& outcome) override {
    ledger_.take_figures(measured, outcome);
  }

  void take_facts(const fact_map& facts) override {
    ledger_.take_facts(facts);
    facts_ = facts;
  }

  std::vector<search_record> changed_searches() override {
    const std::scoped_lock turn(shared_->mutex);
    return transformed(std::exchange(changed_, {}), [](auto* each) { return each->record(); });
  }

  [[nodiscard]] bool has_nothing_left() const override {
    const std::scoped_lock turn(shared_->mutex);
    return std::ranges::all_of(shared_->searches, &search_record::has_ended,
                               &winner_search::record);
  }

 private:
  struct open_cell {
    std::size_t position;
    winner_search* search;
  };

  void note_change(const winner_search& of) {
    if (std::ranges::count(changed_, &of) == 0) changed_.push_back(&of);
  }

  void look_ahead(batch& into) const {
    double left = 0;
    for (const winner_search& each : shared_->searches) left += each.tries_left();
    into.later_rounds = static_cast<std::size_t>(left) / shared_->jobs;
    for (const round_request& each : into.rounds)
      into.later_rounds += static_cast<std::size_t>(each.rounds_left - 1);
    if (open_.empty()) return;
    const search_record now = open_.front().search->so_far();
    into.stage = fmt::format("{}: {} tried", now.title(), now.tried);
    if (now.value) into.stage += ", best " + readable(*now.value, now.unit);
  }

  void adopt(const run_record& stored) {
    for (std::size_t i = 0; i < stored.cells.size(); ++i) {
      const cell_record& each = stored.cells[i];
      places_[{each.identity.experiment, each.identity.key}] = i;
      if (each.status == cell_status::pending) adopt_cell(each, i);
    }
    for (const search_record& own : stored.searches) {
      for (winner_search& each : shared_->searches) {
        if (own.stage == search_stage::finals && own.is_same_search(each.record()))
          in_finals_ = &each;
      }
    }
  }

  void adopt_cell(const cell_record& stored, std::size_t position) {
    const value_map values = parse_settings(stored.identity.settings);
    const auto search = std::ranges::find_if(shared_->searches, [&](const winner_search& each) {
      const search_record& record = each.record();
      return !record.has_ended() && record.experiment == stored.identity.experiment &&
             record.holds(values);
    });
    if (search == shared_->searches.end()) {
      unwanted_.push_back(position);
      return;
    }
    ledger_.restore(stored);
    open_.push_back({position, &*search});
  }

  // A cell's memos show that its outputs have been held against the baseline's.
  round_request request_for(const open_cell& own, const run_cell& next) const {
    winner_search& search = *own.search;
    round_request made{own.position};
    if (next.memos.empty()) made.baseline = search.baseline_of(next.which);
    if (search.record().stage == search_stage::trying) {
      const trial_settings& both = settings_.at(search.of().info.name);
      made.settings = next.rounds_done == 0 ? &both.glance : &both.second_look;
      return made;
    }
    made.settings = &search.of().info.measure;
    made.rounds_left = search.rounds_of_finals() - next.rounds_done;
    made.is_last = made.rounds_left <= 1;
    if (next.rounds_done == 0 && next.plugin->subject->abilities_of(next.which).is_users_code)
      made.further_pass = &*std::ranges::find(all_passes(), "sanitize", &pass::name);
    return made;
  }

  void open(std::vector<cell> chosen, winner_search& of, batch& into) {
    for (cell& each : chosen) {
      const std::size_t position =
          places_.try_emplace({of.of().info.name, each.key}, places_.size()).first->second;
      run_cell next{of.of().plugin, &of.of().info, std::move(each)};
      open_.push_back({position, &of});
      into.rounds.emplace_back(request_for(open_.back(), next)).fresh = std::move(next);
    }
  }

  cell_record close(run_cells cells, std::size_t position, batch& into) {
    if (cells[position].status == cell_status::pending) into.ended.push_back(position);
    cell_record heard = ledger_.record_of(cells[position]);
    ledger_.forget(cells[position]);
    return heard;
  }

  void go_on_with_tries(run_cells cells, batch& into) {
    std::erase_if(open_, [&](const open_cell& each) {
      const run_cell& tried = cells[each.position];
      if (tried.status == cell_status::pending &&
          (tried.rounds_done == 0 ||
           (tried.rounds_done == 1 && each.search->is_promising(ledger_.record_of(tried))))) {
        into.rounds.push_back(request_for(each, tried));
        return false;
      }
      each.search->hear_try(close(cells, each.position, into));
      note_change(*each.search);
      return true;
    });
  }

  // Whichever cell comes first finds the device cold, so they take turns.
  void go_on_with_finals(run_cells cells, batch& into) {
    std::map<int, std::vector<round_request>> by_rounds_done;
    for (const open_cell& each : open_) {
      const run_cell& next = cells[each.position];
      if (next.status == cell_status::pending && next.rounds_done < each.search->rounds_of_finals())
        by_rounds_done[next.rounds_done].push_back(request_for(each, next));
    }
    if (by_rounds_done.empty()) {
      for (const open_cell& each : std::exchange(open_, {}))
        each.search->hear_finalist(close(cells, each.position, into));
      return;
    }
    auto& [done, due] = *by_rounds_done.begin();
    std::ranges::rotate(due, due.begin() + done % std::ssize(due));
    into.rounds = std::move(due);
  }

  bool begin_finals(winner_search& of, batch& into) {
    open(of.next_finalists(), of, into);
    note_change(of);
    in_finals_ = open_.empty() ? nullptr : &of;
    return !open_.empty();
  }

  void begin_more(batch& into) {
    if (in_finals_ != nullptr && begin_finals(*in_finals_, into)) return;
    for (winner_search& each : shared_->searches) {
      if (each.record().stage != search_stage::trying) continue;
      open(each.next_tries(builds_at_once(*each.of().plugin, facts_)), each, into);
      if (!open_.empty() || (!each.is_awaiting() && begin_finals(each, into))) return;
    }
  }

  target_searches* shared_;
  std::map<std::string, trial_settings> settings_;
  round_ledger ledger_{true};
  fact_map facts_;
  std::map<cell_name, std::size_t> places_;
  std::vector<open_cell> open_;
  cell_positions unwanted_;  // a resumed run's pending cells of searches that have ended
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
