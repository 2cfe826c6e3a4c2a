#include "report/page_winner.hpp"

#include <set>

#include "analysis/judge/comparison.hpp"
#include "explain/rules.hpp"

namespace gpusweep {
namespace {

// Slurm jobs try their cells at the same time, so the runs take turns.
std::vector<const cell_record*> tries_of(const search_record& search,
                                         const std::vector<run_record>& runs) {
  std::multimap<std::size_t, const cell_record*> by_turn;
  std::set<std::string_view> keys;
  for (const run_record& run : runs) {
    std::size_t turn = 0;
    for (const cell_record& each : run.cells) {
      const cell_identity& id = each.identity;
      if (id.experiment == search.experiment && search.holds(parse_settings(id.settings)) &&
          keys.insert(id.key).second)
        by_turn.emplace(turn++, &each);
    }
  }
  return transformed(by_turn, [](const auto& each) { return each.second; });
}

const result* objective_of(const cell_record& tried, const search_record& search) {
  const result* found = tried.find(search.metric);
  return found != nullptr && found->total ? found : nullptr;
}

std::string searched_settings(const cell_record& tried, const search_record& search) {
  return values_named(parse_settings(tried.identity.settings), search.over);
}

bool has_default_values(const cell_record& tried, const search_record& search,
                        const manifest& declared) {
  const value_map values = parse_settings(searched_settings(tried, search));
  return std::ranges::all_of(values, [&](const auto& each) {
    const parameter* known = declared.find_parameter(each.first);
    return known != nullptr && known->default_value && known->default_value->text == each.second;
  });
}

// Only the finals' rounds count, since a try is too brief.
std::optional<page_defaults> defaults_of(const search_record& search, const run_record& finals,
                                         const manifest& declared) {
  const cell_record* defaults = nullptr;
  const result* best = nullptr;
  for (const cell_record& each : finals.cells) {
    if (each.identity.experiment != search.experiment || !search.has_finalist(each.identity.key) ||
        objective_of(each, search) == nullptr)
      continue;
    if (has_default_values(each, search, declared)) defaults = &each;
    if (each.identity.key == search.cell) best = objective_of(each, search);
  }
  if (defaults == nullptr || best == nullptr) return std::nullopt;
  const result& usual = *objective_of(*defaults, search);
  page_defaults made{searched_settings(*defaults, search),
                     {usual.total->value, usual.total->ci_low, usual.total->ci_high, std::nullopt},
                     std::nullopt};
  if (&usual == best) return made;
  const bool is_lower = search.better == direction::lower;
  const comparison found = judge_rounds(is_lower ? *best : usual, is_lower ? usual : *best,
                                        {0, 0, best->measured.summary, relation::one_run});
  if (found.ratio) made.gain = {*found.ratio, found.ci_low, found.ci_high, std::nullopt};
  return made;
}

}  // namespace

page_winner winner_of(const winner& won, const std::vector<run_record>& runs,
                      const manifest_source& manifest_of) {
  const search_record& search = won.search;
  const value_map values = parse_settings(won.settings);
  page_winner made;
  made.experiment = search.experiment;
  made.target = won.target;
  made.sizes = values_named(values, search.sizes);
  made.settings = values_named(values, search.over);
  made.metric = {{search.metric, search.unit, search.better, true}};
  made.figure = {*search.value, search.ci_low, search.ci_high, std::nullopt};
  made.tried = search.tried;
  made.note = search.note;

  const std::vector<const cell_record*> tries = tries_of(search, runs);
  for (const cell_record* each : tries) {
    const result* found = objective_of(*each, search);
    made.tries.push_back({searched_settings(*each, search),
                          found != nullptr ? std::optional(found->total->value) : std::nullopt,
                          name_of(each->status)});
  }
  for (const finding& each : rules::parameters_that_matter(tries, {&search}))
    made.what_mattered = each.seen + ' ' + each.cause;

  for (const run_record& run : runs) {
    const auto ended = std::ranges::find_if(run.searches, [&](const search_record& each) {
      return each.is_same_search(search) && each.has_ended();
    });
    if (ended == run.searches.end()) continue;
    made.run = run.info.id;
    const auto info = std::ranges::find(run.experiments, search.experiment, &experiment_info::name);
    if (info != run.experiments.end()) made.defaults = defaults_of(*ended, run, manifest_of(*info));
  }
  return made;
}

}  // namespace gpusweep
