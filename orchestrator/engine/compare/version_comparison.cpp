#include "engine/compare/version_comparison.hpp"

#include <fmt/format.h>

#include "base/system/host.hpp"
#include "base/units.hpp"
#include "base/uuid.hpp"
#include "engine/run/run_origin.hpp"

namespace gpusweep {
namespace {

// Most cells are decided long before.
constexpr int rounds_stretch = 5;

// Apart from the usual deployment, which must stay that of the working tree.
std::string directory_for_plugins(const target& where) {
  if (!where.directory.empty()) return where.directory + "/compared";
  const std::string cache = environment_variable("XDG_CACHE_HOME");
  return (cache.empty() ? environment_variable("HOME") + "/.cache" : cache) + "/gpusweep/compared";
}

// The working tree's experiment of that name, or else `of` itself.
const experiment& todays(const versions& sources, const std::string& name, const experiment& of) {
  const auto found = std::ranges::find(sources.current(), name,
                                       [](const experiment& each) { return each.info.name; });
  return found != sources.current().end() ? *found : of;
}

// Today's file says how the figures of every version are taken and judged. A metric goes on
// deciding in a version that lacks one of those that decide today.
manifest_ptr with_todays_metrics(const manifest_ptr& plugin, const manifest& today) {
  const bool lacks_one = std::ranges::any_of(today.metrics, [&](const metric& each) {
    return each.decides && plugin->find_metric(each.name) == nullptr;
  });
  const auto terms = [](metric& each) {
    return std::tie(each.better, each.origin, each.summary, each.decides);
  };
  manifest made = *plugin;
  bool differs = false;
  for (metric& each : made.metrics) {
    const metric* twin = today.find_metric(each.name);
    if (twin == nullptr || !unit_factor(each.unit, twin->unit)) continue;
    metric wanted = *twin;
    wanted.decides = wanted.decides || (each.decides && lacks_one);
    differs = differs || terms(each) != terms(wanted);
    terms(each) = terms(wanted);
  }
  return differs ? std::make_shared<const manifest>(std::move(made)) : plugin;
}

measure_settings for_comparison(const experiment& of, const experiment& today,
                                const comparison_settings& asked) {
  measure_settings made = of.info.measure;
  const measure_settings& now = today.info.measure;
  made.margin = now.states_margin ? now.margin : asked.usual_margin;
  made.metric_margins = now.metric_margins;
  made.cell_margins = now.cell_margins;
  made.rounds = asked.most_rounds.value_or(
      std::min(rounds_stretch * made.rounds, measure_settings::most_rounds));
  if (asked.margin) {
    made.margin = *asked.margin;
    made.metric_margins.clear();
    made.cell_margins.clear();
  }
  made.settle_plan();
  return made;
}

const cell_version& side_of(const planned_pair& pair, side which) {
  return which == side::a ? pair.a : pair.b;
}

// Null unless both sides are own kernels. A built-in one has its own check.
std::shared_ptr<const output_baseline> baseline_in(const planned_pair& pair) {
  if (!pair.a.of->plugin->subject->abilities_of(pair.a.which).shows_outputs ||
      !pair.b.of->plugin->subject->abilities_of(pair.b.which).shows_outputs)
    return nullptr;
  return std::make_shared<const output_baseline>(
      output_baseline{pair.a.of->plugin, pair.a.which, "the base"});
}

// A wrong result is never chance.
bool deserves_retry(const measured_pair& pair) {
  const auto fails = [](const auto& one) { return one && is_failure(one->cell.status); };
  return pair.b && pair.b->cell.status != cell_status::wrong_result &&
         (fails(pair.a) || fails(pair.b));
}

std::string failure_in(const measured_pair& pair) {
  const bool is_b = is_failure(pair.b->cell.status);
  const cell_record& failed = (is_b ? pair.b : pair.a)->cell;
  return fmt::format("{} failed at the first try, with {}: {}", is_b ? "b" : "a",
                     name_of(failed.status), failed.detail);
}

}  // namespace

version_comparison::version_comparison(const versions& sources, const version& a, const version& b,
                                       comparison_settings settings)
    : sources_(&sources),
      settings_(std::move(settings)),
      plan_(plan_comparison(sources, a, b, settings_)),
      title_a_(a.title()),
      title_b_(b.title()),
      commit_b_(b.commit) {
  for (const auto& [name, each] : b.cells) todays_.insert(name);
  std::string all;
  for (const planned_pair& pair : plan_.pairs) {
    if (pair.b.of) {
      const experiment& today = todays(sources, pair.name.first, *pair.b.of);
      sampling_.try_emplace(pair.name.first, for_comparison(*pair.b.of, today, settings_));
    }
    all += json_quote(pair.name.first) + json_quote(pair.name.second) +
           a.inputs_of(pair.a).value_or(title_a_) + b.inputs_of(pair.b).value_or(title_b_);
    if (pair.has_claim && pair.b.of) all += uuid_of(*pair.b.of->info.text);
  }
  for (const planned_pair& pair : plan_.pairs) add_side(b, pair, side::b);
  for (const planned_pair& pair : plan_.pairs) add_side(a, pair, side::a);
  std::set<std::string> names;  // by which a run's cells are found
  for (const auto& [key, each] : sides_) names.insert(json_quote(each.info.name));
  if (!all.empty()) digest_ = uuid_of(all + join({names.begin(), names.end()}, ""));
}

void version_comparison::add_side(const version& of, const planned_pair& pair, side which) {
  const experiment* source = side_of(pair, which).of.get();
  if (source == nullptr || sides_.contains({which, source})) return;
  experiment made = *source;
  made.cells.clear();
  made.winners.clear();
  const experiment& today = todays(*sources_, pair.name.first, *source);
  made.plugin = with_todays_metrics(made.plugin, *today.plugin);
  if (which == side::b) made.info.measure = for_comparison(*source, today, settings_);
  const measure_settings& shared = sampling_.at(pair.name.first);
  made.info.measure.rounds = shared.rounds;
  made.info.measure.timeout = shared.timeout;
  made.info.measure.sampling = shared.sampling;
  if (which == side::a) {
    made.info.name += base_suffix;
    made.info.description = of.commit ? "As at commit " + of.commit->hash : "";
  }
  const auto is_taken = [&](const auto& each) { return each.second.info.name == made.info.name; };
  while (std::ranges::any_of(sides_, is_taken)) made.info.name += " (again)";
  // Both versions of a plugin of the repository are built from their sources, in the same way.
  if (of.own_plugins.contains(made.plugin->name)) {
    manifest renamed = *made.plugin;
    renamed.name += which == side::a ? "-a" : "-b";
    made.plugin = std::make_shared<const manifest>(std::move(renamed));
    builds_plugins_ = true;
  }
  sides_.emplace(side_key{which, source}, std::move(made));
}

// Each target has its own winners.
bool version_comparison::is_meant_for(const std::string& target_name, const cell_name& name) const {
  if (const auto former = plan_.former_winners.find(name); former != plan_.former_winners.end())
    return is_for(former->second, target_name);
  const experiment& today = *std::ranges::find(
      sources_->current(), name.first, [](const experiment& each) { return each.info.name; });
  const auto own = today.winners.find(target_name);
  return own == today.winners.end() || own->second.contains(name.second);
}

version_comparison::pair_list version_comparison::pairs_on(const std::string& target_name) const {
  pair_list all;
  for (const planned_pair& pair : plan_.pairs) {
    if (is_meant_for(target_name, pair.name)) all.push_back(&pair);
  }
  return all;
}

// A claim is judged within one run, so its other cells go along.
version_comparison::pair_list version_comparison::pairs_to_retry(
    const comparison_outcome& outcome) const {
  const std::map<cell_name, measured_pair> measured = collect(outcome);
  std::set<std::string> with_claims;
  for (const auto& [name, pair] : measured) {
    if (deserves_retry(pair) && pair.plan->has_claim) with_claims.insert(name.first);
  }
  pair_list all;
  for (const auto& [name, pair] : measured) {
    const bool goes_along = pair.plan->has_claim && with_claims.contains(name.first) && pair.b &&
                            !is_failure(pair.b->cell.status);
    if (deserves_retry(pair) || goes_along) all.push_back(pair.plan);
  }
  return all;
}

void version_comparison::add_run(parallel_runs& runs, target where, const run_info& run,
                                 const pair_list& pairs) const {
  std::vector<question> questions(pairs.size());
  std::vector<experiment> experiments;
  std::size_t cells = 0;
  for (const side which : {side::a, side::b}) {
    // In the order of their names, which unlike that of their addresses is the same each time.
    std::map<std::string, std::vector<std::size_t>> by_name;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      if (const auto& of = side_of(*pairs[i], which).of)
        by_name[sides_.at({which, of.get()}).info.name].push_back(i);
    }
    for (const auto& [name, positions] : by_name) {
      experiments.push_back(sides_.at({which, side_of(*pairs[positions[0]], which).of.get()}));
      for (const std::size_t i : positions) {
        experiments.back().cells.push_back(side_of(*pairs[i], which).which);
        questions[i].cells.push_back(cells++);
      }
    }
  }
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const planned_pair& pair = *pairs[i];
    if (pair.has_claim || !pair.b.of)
      questions[i].least_rounds = (pair.b.of ? pair.b : pair.a).of->info.measure.rounds;
    if (!pair.a.of || !pair.b.of) continue;
    questions[i].has_strict_limit = settings_.most_rounds.has_value();
    if (settings_.compares_outputs) questions[i].baseline = baseline_in(pair);
    questions[i].weigh = [of_a = &sides_.at({side::a, pair.a.of.get()}).info,
                          of_b = &sides_.at({side::b, pair.b.of.get()}).info,
                          metric = settings_.metric](std::span<const cell_record> both) {
      return weigh_pair({"", &both.front(), &both.back(), of_a, of_b},
                        {.is_sequential = true, .metric = metric});
    };
  }
  if (builds_plugins_) where.directory = directory_for_plugins(where);
  runs.add(where, run, experiments, sequential_scheduler_for(std::move(questions)));
}

std::vector<comparison_outcome> version_comparison::measure(
    workspace& here, shared_database& store, const std::vector<target>& targets) const {
  auto outcomes = transformed(
      targets, [](const target& each) { return comparison_outcome{each.name, {}, ""}; });
  if (!digest_) return outcomes;
  run_info run = new_run(here, sources_->current());
  run.kind = run_kind::comparison;
  run.label = settings_.label;
  if (settings_.seed) run.seed = settings_.seed;
  if (commit_b_) {
    run.git_commit = commit_b_->hash;
    run.git_dirty = false;
  }
  for (const bool is_retry : {false, true}) {
    parallel_runs runs(here, store,
                       {.wait = settings_.wait,
                        .deploy = builds_plugins_,
                        .deploys_own_plugins = builds_plugins_});
    std::vector<comparison_outcome*> measured;
    for (std::size_t i = 0; i < targets.size(); ++i) {
      const pair_list pairs = is_retry ? pairs_to_retry(outcomes[i]) : pairs_on(targets[i].name);
      if (pairs.empty()) continue;
      if (is_retry) inform(targets[i].name + ": trying what failed once more");
      add_run(runs, targets[i], run, pairs);
      measured.push_back(&outcomes[i]);
    }
    const std::vector<run_outcome> ends = runs.run();
    for (std::size_t i = 0; i < ends.size(); ++i) {
      if (!ends[i].trouble.empty()) measured[i]->trouble = ends[i].trouble;
      measured[i]->failed_to_build = ends[i].failed_to_build;
      if (!ends[i].complete) continue;
      measured[i]->runs.push_back(store.load(ends[i].id));
    }
  }
  return outcomes;
}

std::map<cell_name, measured_pair> version_comparison::collect(
    const comparison_outcome& outcome) const {
  std::map<cell_name, measured_pair> all;
  for (const run_record& run : outcome.runs) {
    const cell_index cells(&run);
    std::map<cell_name, std::vector<claim_record>> claims;
    for (const claim_record& each : run.claims)
      claims[{each.experiment, each.cell}].push_back(each);
    const auto find = [&](const planned_pair& pair, side which) -> std::optional<measured_side> {
      const auto own = sides_.find({which, side_of(pair, which).of.get()});
      if (own == sides_.end()) return std::nullopt;
      const experiment_info& info = own->second.info;
      const cell_record* found =
          cells.find_cell({info.name, info.plugin, pair.name.second, "", ""});
      if (found == nullptr) return std::nullopt;
      measured_side made{*found, &info, claims[{info.name, pair.name.second}]};
      made.cell.identity.experiment = pair.name.first;
      return made;
    };
    for (const planned_pair& pair : plan_.pairs) {
      measured_pair made{&pair, find(pair, side::a), find(pair, side::b), ""};
      if (!made.a && !made.b) continue;
      const auto first = all.find(pair.name);
      if (first != all.end() && deserves_retry(first->second) && !deserves_retry(made))
        made.earlier_failure = failure_in(first->second);
      all[pair.name] = std::move(made);
    }
  }
  return all;
}

diff_section version_comparison::judge(const comparison_outcome& outcome) const {
  const std::map<cell_name, measured_pair> measured = collect(outcome);
  diff_section made{outcome.target, title_a_, title_b_, {}, judge_pairs(measured, settings_)};
  if (!outcome.runs.empty())
    made.b += fmt::format(", with a in run {} on {}", outcome.runs.front().info.id, outcome.target);
  for (const planned_pair* pair : pairs_on(outcome.target)) {
    if (measured.contains(pair->name) || !pair->b.of) continue;
    made.rows.push_back(
        row_of_cell(pair->name, pair->b.of.get(), verdict::not_compared,
                    fmt::format("{} couldn't be used: {}", outcome.target, outcome.trouble)));
  }
  std::ranges::copy_if(plan_.settled, std::back_inserter(made.rows), [&](const diff_row& row) {
    return is_meant_for(outcome.target, {row.experiment, row.cell});
  });
  // A cell that a target can't run is a fact about it. A target that can run none shows nothing.
  const auto says_nothing = [](const diff_row& row) {
    return row.outcome == verdict::unsupported || row.outcome == verdict::removed;
  };
  if (std::ranges::all_of(made.rows, says_nothing)) {
    for (diff_row& row : made.rows) {
      if (row.outcome != verdict::unsupported) continue;
      row.outcome = verdict::not_compared;
      row.note.insert(0, "the target supports none of the cells: ");
    }
  }
  for (diff_row& row : made.rows)
    row.is_of_former_cell = !todays_.contains({row.experiment, row.cell});
  sort_worst_first(made.rows);
  return made;
}

}  // namespace gpusweep
