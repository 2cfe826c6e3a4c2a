#include "experiment/tune_section.hpp"

#include <fmt/format.h>
#include <set>

#include "experiment/expect_section.hpp"
#include "experiment/matrix/cell_space.hpp"
#include "experiment/tune_fields.hpp"
#include "model/pass.hpp"
#include "search/sampler.hpp"

namespace gpusweep {
namespace {

constexpr std::size_t most_examples = 32;
constexpr std::size_t most_searched = 64;

yaml::fields bound_fields(const yaml::node& source) {
  return {source, "a bound", {"metric", "statistic", "above", "below"}};
}

// Only a total can tell memory modes apart, since other times leave out their transfers.
metric objective_in(const yaml::node& section, const manifest& plugin, const tuning& read) {
  if (const auto [stated, better] = stated_objective(tune_fields(section)); stated != nullptr) {
    metric made =
        stated->read("a metric", [&](const auto& name) { return plugin.metric_named(name); });
    made.better = better;
    return made;
  }
  const declared_metric* chosen = nullptr;
  for (const declared_metric& each : plugin.metrics) {
    if (!each.decides || each.better == direction::neither || each.name == failed_benchmarks_metric)
      continue;
    if (chosen == nullptr || (each.kind == metric_kind::total && read.searches("memory")))
      chosen = &each;
  }
  if (chosen == nullptr) section.fail("no metric decides here; name one, as in `minimise: NAME`");
  if (chosen->is_direction_guessed()) {
    section.fail(fmt::format(
        "nothing shows which way {0} is better; write `minimise: {0}` or `maximise: {0}`",
        chosen->name));
  }
  return *chosen;
}

std::size_t axis_named(const yaml::node& name, const matrix& whole) {
  const std::vector<axis>& all = whole.axes();
  const std::string& text = name.scalar("an axis");
  const std::string wanted = whole.plugin().accepts(text) ? whole.plugin().canonical(text) : text;
  const auto found = std::ranges::find_if(all, [&](const axis& each) {
    return each.name == wanted || parameters_of(each).contains(wanted);
  });
  if (found != all.end()) return static_cast<std::size_t>(found - all.begin());
  if (whole.plugin().accepts(text))
    name.fail(fmt::format("the matrix has no values of {} to search; add them", wanted));
  name.fail("unknown axis " + json_quote(text) + suggest(text, transformed(all, &axis::name)));
}

std::string names_in(const std::vector<axis>& axes) {
  std::vector<std::string> names;
  for (const axis& each : axes) {
    if (each.choices.size() > 1) std::ranges::copy(parameters_of(each), std::back_inserter(names));
  }
  return join(names, ",");
}

void divide_matrix(const yaml::node& over, const matrix& whole, tuning& into) {
  std::set<std::size_t> chosen;
  for (const yaml::node* each : over.as_list()) chosen.insert(axis_named(*each, whole));
  if (chosen.empty() || chosen.size() > most_searched)
    over.fail(fmt::format("`over` names from 1 to {} axes of the matrix", most_searched));
  std::vector<axis> others;
  std::vector<std::string> searched_names;
  for (std::size_t i = 0; i < whole.axes().size(); ++i) {
    const axis distinct = without_repeats(whole.axes()[i]);
    (chosen.contains(i) ? into.searched : others).push_back(distinct);
    if (!chosen.contains(i)) continue;
    into.goal.over.push_back(distinct.name);
    std::ranges::copy(parameters_of(distinct), std::back_inserter(searched_names));
  }
  if (combinations(others) > tuning::most_winners) {
    over.fail(fmt::format("the other axes ask for {:.0f} winners; the limit is {}",
                          combinations(others), tuning::most_winners));
  }
  into.over = join(searched_names, ",");
  into.sizes = names_in(others);
  into.size = combinations(others) * combinations(into.searched);
  into.groups = groups_of(whole, into.searched, others);
}

// From the first group that has any.
std::vector<cell> examples_of(const matrix& whole, const tuning& read) {
  constexpr std::int64_t usual_effort = 100'000;
  std::int64_t utmost = search::sampler::utmost_effort;
  for (const choice& fixed : read.groups) {
    const cell_space cells(whole, read.searched, fixed);
    search::sampler drawer(cells.points(), 1);
    std::set<search::point> found;
    std::int64_t effort = usual_effort;
    for (std::size_t i = 0; i < most_examples; ++i) {
      if (const auto next = drawer.draw(effort)) found.insert(*next);
    }
    if (found.empty()) {
      const auto all = drawer.list();
      if (all && !all->empty()) found.insert(all->front());
      if (const auto next = all ? std::nullopt : drawer.draw(utmost)) found.insert(*next);
    }
    if (!found.empty())
      return transformed(found, [&](const search::point& each) { return cells.cell_at(each); });
    if (utmost <= 0) whole.fail_as_empty(" of the millions that were tried");
  }
  whole.fail_as_empty();
}

}  // namespace

bool tuning::searches(const std::string& parameter_name) const {
  return std::ranges::count(split(over, ','), parameter_name) > 0;
}

void add_instruments_for(const yaml::node& section, manifest_ptr& plugin,
                         measure_settings& measure) {
  const yaml::fields fields = tune_fields(section);
  std::vector<const yaml::node*> names{stated_objective(fields).first};
  for (const yaml::node* each : fields.list("subject_to"))
    names.push_back(bound_fields(*each).find("metric"));
  std::erase(names, nullptr);
  manifest made = *plugin;
  for (const yaml::node* each : names) {
    if (!made.describe_metric(each->text)) {
      for (const instrument_metric& known : instrument_metrics()) {
        if (known.name == fold(each->text)) made.metrics.push_back(known.declared());
      }
    }
    if (const auto named = made.describe_metric(each->text); named && !named->pass.empty())
      measure.passes[named->pass] = true;
  }
  plugin = std::make_shared<const manifest>(std::move(made));
}

tuning read_tuning(const yaml::node& section, const matrix& axes,
                   const std::function<void(const cell&)>& check) {
  const yaml::fields fields = tune_fields(section);
  if (axes.has_includes())
    section.fail("a search has no use for `include`; give those cells an experiment of their own");
  tuning made;
  divide_matrix(fields.at("over"), axes, made);
  made.goal.objective = objective_in(section, axes.plugin(), made);
  for (const yaml::node* each : fields.list("subject_to"))
    made.goal.bounds.push_back(read_bound(*each, bound_fields(*each), axes.plugin()));
  made.goal.budget = fields.parsed("budget", tuning_budget::parse).value_or(made.goal.budget);
  made.examples = examples_of(axes, made);

  const auto passes = [&](const cell& candidate) {
    try {
      check(candidate);
      return true;
    } catch (const input_error&) {
      return false;
    }
  };
  if (std::ranges::none_of(made.examples, passes)) check(made.examples.front());
  made.has_defaults = passes(make_cell(axes.plugin(), made.groups.front()));
  return made;
}

}  // namespace gpusweep
