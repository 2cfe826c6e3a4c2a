#include "engine/tune/winner_search.hpp"

#include <fmt/format.h>

#include "analysis/judge/finals.hpp"
#include "base/sort_by.hpp"
#include "experiment/subjects/kernel/own_kernels.hpp"
#include "model/results/part.hpp"

namespace gpusweep {
namespace {

constexpr std::size_t finalists_at_once = 4;
constexpr std::size_t most_finalists = 16;

// A brief look is seldom off by more than this share.
constexpr double doubt_of_a_try = 0.25;

// If so many cells run and none has a metric, the target lacks it.
constexpr std::size_t most_without_metric = 8;

bool is_near(const merit& one, const merit& best) {
  if (best.excess > 0) return one.excess <= best.excess + doubt_of_a_try;
  return one.excess <= doubt_of_a_try &&
         one.cost <= best.cost + doubt_of_a_try * std::abs(best.cost);
}

constexpr auto try_has_run = [](const auto& each) {
  return each.second.measured.status == cell_status::ok;
};

}  // namespace

search_record new_search(const experiment& of, const choice& fixed, const tuning_budget& budget,
                         const std::string& job) {
  search_record made;
  made.job = job;
  made.experiment = of.info.name;
  made.fixed = cell{"", fixed}.settings_text();
  made.sizes = of.tune->sizes;
  made.over = of.tune->over;
  made.metric = of.tune->goal.objective.name;
  made.unit = of.tune->goal.objective.unit;
  made.better = of.tune->goal.objective.better;
  made.budget = budget.text();
  return made;
}

winner_search::winner_search(const experiment& of, search_record record, std::string target,
                             std::uint64_t seed, tuning_history* history)
    : experiment_(&of),
      goal_(&of.tune->goal),
      record_(std::move(record)),
      budget_(tuning_budget::parse(record_.budget)),
      target_(std::move(target)),
      seed_(seed),
      history_(history) {
  for (const auto& [name, value] : parse_settings(record_.fixed))
    fixed_.push_back(of.plugin->parameter_named(name).parse(value));
}

void winner_search::restore(const cell_record& stored, bool is_finalist) {
  const cell_identity& id = stored.identity;
  if (is_finalist) {
    finalists_[id.key] = stored;
  } else if (stored.status == cell_status::pending) {
    awaited_[id.key] = id.settings;
  } else {
    const attempt& heard = tries_[id.key] = {stored, merit_of(*goal_, stored)};
    if (heard.earned && (!best_ || *heard.earned < *best_)) best_ = heard.earned;
  }
  if (record_.stage == search_stage::trying)
    record_.tried = static_cast<std::int64_t>(tries_.size());
}

void winner_search::begin() {
  if (space_) return;
  counted_until_ = std::chrono::steady_clock::now();
  space_ = std::make_unique<cell_space>(experiment_->axes, experiment_->tune->searched, fixed_);
  if (record_.stage != search_stage::trying) return;
  const value_map unsearched =
      parse_settings(make_cell(*experiment_->plugin, fixed_).settings_text());
  searcher_.emplace(space_->points(), seed_,
                    history_ != nullptr ? history_->nearest(target_, unsearched)
                                        : std::vector<search::earlier_results>());
  for (const auto& [key, each] : tries_) tell_searcher(each);
  for (const auto& [key, settings] : awaited_) {
    if (const auto which = space_->point_of(settings)) searcher_->expect(*which);
  }
}

void winner_search::count_time() {
  const auto now = std::chrono::steady_clock::now();
  record_.seconds +=
      std::chrono::duration<double>(now - std::exchange(counted_until_, now)).count();
}

void winner_search::tell_searcher(const attempt& heard) {
  if (const auto which = space_->point_of(heard.measured.identity.settings))
    searcher_->hear(*which, heard.earned);
}

std::optional<cell> winner_search::defaults() const {
  if (!experiment_->tune->has_defaults) return std::nullopt;
  cell made = make_cell(*experiment_->plugin, fixed_);
  try {
    if (experiment_->axes.allows(made)) return made;
  } catch (const input_error&) {
    return std::nullopt;  // a rule has no value for the defaults, which the matrix needn't hold
  }
  return std::nullopt;
}

// Without defaults there is one only to be the others' baseline.
std::optional<cell> winner_search::opening_cell() {
  if (std::optional<cell> usual = defaults()) return usual;
  begin();
  const cell first = space_->cell_at(search::point(space_->points().dimensions.size()));
  const bool serves = experiment_->plugin->subject->abilities_of(first).needs_baseline &&
                      space_->point_of(first.settings_text());
  return serves ? std::optional(first) : std::nullopt;
}

double winner_search::tries_left() const {
  if (record_.stage != search_stage::trying || is_exhausted_) return 0;
  const auto tried = static_cast<double>(tries_.size() + awaited_.size());
  if (budget_.time.count() == 0) return std::max(0.0, static_cast<double>(budget_.cells) - tried);
  const double seconds_left = std::chrono::duration<double>(budget_.time).count() - record_.seconds;
  return std::max(0.0, seconds_left * (tried + 1) / (record_.seconds + 1));
}

bool winner_search::may_try_more() const {
  if (!best_ &&
      std::cmp_greater_equal(std::ranges::count_if(tries_, try_has_run), most_without_metric))
    return false;
  return tries_left() > 0 || (tries_.empty() && awaited_.empty() && !is_exhausted_);
}

std::vector<cell> winner_search::next_tries(std::size_t most) {
  begin();
  count_time();
  // Cells that are chosen together can't learn from each other.
  most = std::min(most, std::max<std::size_t>(1, budget_.cells / 8));
  std::vector<cell> chosen;
  const auto take = [&](cell next) {
    if (tries_.contains(next.key) || !awaited_.emplace(next.key, next.settings_text()).second)
      return;
    chosen.push_back(std::move(next));
  };
  if (const auto usual = tries_.empty() && awaited_.empty() ? opening_cell() : std::nullopt) {
    if (const auto which = space_->point_of(usual->settings_text())) {
      searcher_->expect(*which);
      take(*usual);
    }
  }
  while (chosen.size() < most && may_try_more()) {
    const std::optional<search::point> which = searcher_->propose();
    is_exhausted_ = !which;
    if (which) take(space_->cell_at(*which));
  }
  return chosen;
}

bool winner_search::is_promising(const cell_record& glance) const {
  if (glance.status != cell_status::ok) return false;
  const std::optional<merit> earned = merit_of(*goal_, glance);
  return !earned || !best_ || is_near(*earned, *best_);
}

std::shared_ptr<const output_baseline> winner_search::baseline_of(const cell& which) {
  const manifest& plugin = *experiment_->plugin;
  const auto choose = [&](const cell& chosen, std::string_view title) {
    baseline_ = std::make_shared<const output_baseline>(
        output_baseline{experiment_->plugin, chosen, fmt::format("{} {}", title, chosen.key)});
  };
  if (!plugin.subject->abilities_of(which).needs_baseline) return nullptr;
  if (!baseline_)
    choose(opening_cell().value_or(which), defaults() ? "the default cell" : "the cell");
  const auto tried = tries_.find(baseline_->which.key);
  if (const auto other = std::ranges::find_if(tries_, try_has_run);
      other != tries_.end() && tried != tries_.end() && !try_has_run(*tried))
    choose(parse_cell(plugin, other->second.measured.identity.settings), "the cell");
  const bool serves = baseline_->which.key != which.key &&
                      plugin.subject->abilities_of(baseline_->which).shows_outputs;
  return serves ? baseline_ : nullptr;
}

void winner_search::hear_try(const cell_record& measured) {
  begin();
  count_time();
  awaited_.erase(measured.identity.key);
  restore(measured, false);
  tell_searcher(tries_.at(measured.identity.key));
}

// Those with a figure that have been in no finals, the best first.
std::vector<const winner_search::attempt*> winner_search::ranked_tries() const {
  std::vector<const attempt*> all;
  for (const auto& [key, each] : tries_) {
    if (each.earned && !finalists_.contains(key)) all.push_back(&each);
  }
  sort_by(all, [](const attempt* each) { return *each->earned; });
  return all;
}

// A try may have passed by luck. Then those behind it get their turn.
std::vector<cell> winner_search::next_finalists() {
  begin();
  const auto has_won = [&](const auto& each) {
    const std::optional<merit> earned = merit_of(*goal_, each.second);
    return earned && earned->excess == 0 && space_->point_of(each.second.identity.settings);
  };
  std::vector<const attempt*> left = ranked_tries();
  const bool is_first = finalists_.empty();
  if (left.empty() ||
      (!is_first && (left.front()->earned->excess > 0 || finalists_.size() >= most_finalists ||
                     std::ranges::any_of(finalists_, has_won)))) {
    conclude();
    return {};
  }
  std::vector<cell> chosen;
  for (const attempt* each : left) {
    if (chosen.size() < 2 ||
        (chosen.size() < finalists_at_once && is_near(*each->earned, *left.front()->earned)))
      chosen.push_back(parse_cell(*experiment_->plugin, each->measured.identity.settings));
  }
  if (const auto usual = is_first ? defaults() : std::nullopt) {
    const bool has_failed = tries_.contains(usual->key) && !tries_.at(usual->key).earned;
    if (!has_failed && std::ranges::count(chosen, usual->key, &cell::key) == 0)
      chosen.push_back(*usual);
  }
  record_.stage = search_stage::finals;
  for (const cell& each : chosen) record_.add_finalist(each.key);
  return chosen;
}

// A bound on a tail needs many samples, and a try shows how many a round gives.
int winner_search::rounds_of_finals() const {
  auto rounds = static_cast<std::size_t>(experiment_->info.measure.rounds);
  for (const claim& bound : goal_->bounds) {
    std::size_t fewest = bound.taken.samples_needed();
    for (const auto& [key, each] : tries_) {
      if (!each.earned || !is_near(*each.earned, *best_)) continue;
      const result& measured = *each.measured.find(bound.measured.name);
      if (!measured.rounds.empty())
        fewest = std::clamp<std::size_t>(measured.rounds.front().samples.size(), 1, fewest);
    }
    rounds = std::max(rounds, (bound.taken.samples_needed() + fewest - 1) / fewest);
  }
  return static_cast<int>(std::min<std::size_t>(rounds, measure_settings::most_rounds));
}

void winner_search::hear_finalist(cell_record measured) {
  const std::string key = measured.identity.key;
  finalists_[key] = std::move(measured);
}

std::string winner_search::why_no_figure() const {
  const cell_record* example = nullptr;
  for (const auto& [key, each] : tries_) {
    if (example == nullptr || each.measured.status == cell_status::ok) example = &each.measured;
  }
  if (!finalists_.empty()) example = &finalists_.begin()->second;
  if (example == nullptr) return "`require` and `exclude` leave no cell to try";
  if (const std::string lack = missing_metric(*goal_, *example);
      example->status == cell_status::ok && !lack.empty()) {
    for (const result& each : example->results) {
      if (whole_of(each.measured.name) != lack || part_of(each.measured.name).empty()) continue;
      return fmt::format("{} has parts; name one, such as {}, or give the metric `parts: false`",
                         lack, json_quote(each.measured.name));
    }
    return fmt::format("no cell gives the metric {} on this target", lack);
  }
  return fmt::format("no cell gives a figure; {} is {}: {}", example->identity.key,
                     name_of(example->status), example->detail);
}

void winner_search::conclude() {
  const std::optional<cell> usual = defaults();
  std::vector<const cell_record*> contenders;
  for (const auto& [key, each] : finalists_) {
    if (space_->point_of(each.identity.settings)) contenders.push_back(&each);
  }
  conclude_search(record_, *goal_, contenders,
                  usual && finalists_.contains(usual->key) ? &finalists_.at(usual->key) : nullptr);
  if (record_.cell.empty()) record_.note = why_no_figure();
  for (const auto& [key, each] : tries_) {
    if (history_ != nullptr)
      history_->add(target_, parse_settings(each.measured.identity.settings), each.earned);
  }
  searcher_.reset();
  space_.reset();
  tries_.clear();
}

search_record winner_search::so_far() const {
  search_record made = record_;
  if (made.has_ended()) return made;
  for (const auto& [key, each] : tries_) {
    if (!each.earned || each.earned != best_) continue;
    take_figure(made, each.measured);
    made.ci_low = made.ci_high = std::nullopt;
    made.note = best_->excess > 0 ? "the nearest to the bounds so far" : "the best so far";
    made.note += ", by a brief look";
  }
  return made;
}

}  // namespace gpusweep
