#include "analysis/judge/claims.hpp"

#include <fmt/format.h>
#include <cmath>
#include <random>
#include <set>

#include "analysis/judge/comparison.hpp"
#include "analysis/statistics.hpp"
#include "analysis/summary.hpp"
#include "base/units.hpp"
#include "model/results/part.hpp"

namespace gpusweep {
namespace {

bool applies(const claim& stated, const fact_map& facts) {
  return std::ranges::all_of(stated.when, [&](const auto& condition) {
    const auto fact = facts.find(condition.first);
    return fact != facts.end() &&
           std::ranges::count(condition.second, fold(fact->second), fold) > 0;
  });
}

double pooled_figure(const statistic& taken, std::vector<double> samples) {
  return taken.share ? quantile(std::move(samples), *taken.share) : mean(samples);
}

double figure_of_rounds(const statistic& taken, const result& measured,
                        const std::vector<std::size_t>& rounds) {
  std::vector<double> pooled;
  for (const std::size_t i : rounds) {
    const std::vector<double>& samples = measured.rounds[i % measured.rounds.size()].samples;
    pooled.insert(pooled.end(), samples.begin(), samples.end());
  }
  return pooled_figure(taken, std::move(pooled));
}

// A round has too few samples for a tail of its own, and its samples aren't independent. So the
// interval comes from resampling whole rounds.
void estimate_pooled(claim_record& into, const statistic& taken, const result& subject,
                     const result* baseline) {
  for (const result* each : {&subject, baseline}) {
    const std::size_t samples = each != nullptr ? all_samples(each->rounds).size() : SIZE_MAX;
    if (samples >= taken.samples_needed()) continue;
    into.note = fmt::format("{} needs {} samples, and there are {}", taken.name,
                            taken.samples_needed(), samples);
    return;
  }
  const double base = baseline != nullptr ? pooled_figure(taken, all_samples(baseline->rounds)) : 1;
  if (base <= 0) return;
  into.value = pooled_figure(taken, all_samples(subject.rounds)) / base;
  if (subject.rounds.size() < fewest_rounds_to_judge) return;
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): one run must give one verdict
  std::vector<std::size_t> rounds(subject.rounds.size());
  std::vector<double> estimates(400);
  for (double& estimate : estimates) {
    for (std::size_t& round : rounds) round = random() % rounds.size();
    estimate =
        figure_of_rounds(taken, subject, rounds) /
        (baseline != nullptr ? std::max(figure_of_rounds(taken, *baseline, rounds), 1e-300) : 1);
  }
  into.ci_low = std::min(*into.value, quantile(estimates, 0.025));
  into.ci_high = std::max(*into.value, quantile(estimates, 0.975));
}

void estimate(claim_record& into, const claim& stated, const result& subject,
              const result* baseline, double resolution) {
  if (stated.taken.is_pooled()) {
    estimate_pooled(into, stated.taken, subject, baseline);
  } else if (baseline != nullptr) {
    const comparison found = judge_rounds(
        *baseline, subject, {0, resolution, subject.measured.summary, relation::one_run});
    into.value = found.ratio;
    into.ci_low = found.ci_low;
    into.ci_high = found.ci_high;
  } else {
    into.value = subject.total->value;
    if (subject.rounds.size() < fewest_rounds_to_judge) return;
    into.ci_low = subject.total->ci_low;
    into.ci_high = subject.total->ci_high;
  }
}

claim_verdict verdict_of(const claim_record& figures, const claim& stated) {
  if (!figures.ci_low || !figures.ci_high) return claim_verdict::inconclusive;
  const double above = stated.above.value_or(-HUGE_VAL);
  const double below = stated.below.value_or(HUGE_VAL);
  if (*figures.ci_low > above && *figures.ci_high < below) return claim_verdict::holds;
  if (*figures.ci_high <= above || *figures.ci_low >= below) return claim_verdict::fails;
  return claim_verdict::inconclusive;
}

// `cells` are the subject and, for a ratio, the baseline, which the run may lack.
void judge_cells(claim_record& into, const claim& stated,
                 const std::vector<const cell_record*>& cells) {
  std::vector<const result*> results;
  for (const cell_record* each : cells) {
    if (each == nullptr || each->status == cell_status::unsupported) return;
    results.push_back(each->find(stated.measured.name));
    if (each->status == cell_status::ok && results.back() == nullptr)
      return;  // the target lacks the metric
  }
  if (std::ranges::all_of(
          cells, [](const cell_record* each) { return each->status == cell_status::ok; })) {
    const std::optional<double> factor =
        stated.over.empty() ? unit_factor(results.front()->measured.unit, stated.measured.unit) : 1;
    if (!factor) return;
    result subject = *results.front();
    subject.scale(*factor);
    estimate(into, stated, subject, results.size() > 1 ? results.back() : nullptr,
             resolution_of(*cells.front(), *results.front()) * *factor);
  }
  into.verdict = verdict_of(into, stated);
}

// Where a program prints the metric as a table, the claim is about each row.
std::vector<claim> claims_about(const cell_record& cell, const claim& stated) {
  std::vector<claim> all;
  if (cell.find(stated.measured.name) != nullptr) return {stated};
  for (const result& each : cell.results) {
    const std::string& name = each.measured.name;
    if (!each.total || !each.measured.decides || whole_of(name) != stated.measured.name) continue;
    all.emplace_back(stated).measured.name = name;
    all.back().text += fmt::format(" ({})", part_of(name));
  }
  return all.empty() ? std::vector{stated} : all;
}

}  // namespace

std::string bound_text(const claim& stated) {
  std::vector<std::string> parts;
  const std::string& unit = stated.measured.unit;
  const std::string suffix =
      !stated.over.empty() || unit == "count" || unit == "ratio" ? "" : " " + unit;
  if (stated.above) parts.push_back(fmt::format("above {}{}", *stated.above, suffix));
  if (stated.below) parts.push_back(fmt::format("below {}{}", *stated.below, suffix));
  return join(parts, ", ");
}

std::optional<double> figure_for(const claim& bound, const cell_record& measured) {
  const result* found = measured.find(bound.measured.name);
  if (found == nullptr || !found->total) return std::nullopt;
  const std::optional<double> factor = unit_factor(found->measured.unit, bound.measured.unit);
  if (!factor) return std::nullopt;
  if (!bound.taken.is_pooled()) return found->total->value * *factor;
  if (std::vector<double> samples = all_samples(found->rounds); !samples.empty())
    return pooled_figure(bound.taken, std::move(samples)) * *factor;
  const bool is_high = bound.taken.share.value_or(0) > 0.9;
  return (is_high ? found->total->p99 : std::nullopt).value_or(found->total->value) * *factor;
}

claim_verdict judge_bound(const claim& bound, const cell_record& measured) {
  claim_record figures;
  judge_cells(figures, bound, {&measured});
  return figures.verdict;
}

std::string doubt_about_metric(const claim& stated, const std::string& experiment,
                               const manifest& plugin, const run_record& run) {
  const metric& wanted = stated.measured;
  if (plugin.find_metric(wanted.name) != nullptr) return "";
  std::set<std::string> parts;
  for (const cell_record& cell : run.cells) {
    if (cell.identity.experiment != experiment || cell.status != cell_status::ok) continue;
    if (const result* found = cell.find(wanted.name)) {
      if (!stated.over.empty() || unit_factor(found->measured.unit, wanted.unit)) return "";
      return fmt::format("{} is in {}, so a claim's bound in {} doesn't apply to it", wanted.name,
                         found->measured.unit, wanted.unit);
    }
    for (const result& each : cell.results) {
      if (!part_of(each.measured.name).empty()) parts.insert(each.measured.name);
    }
  }
  if (parts.empty()) return "";
  return fmt::format("a claim is about {}, which no cell has{}", wanted.name,
                     suggest(wanted.name, {parts.begin(), parts.end()}));
}

std::vector<claim_record> judge_claim(const claim& stated, const std::string& experiment,
                                      const manifest& plugin, const run_record& run) {
  std::map<std::string, const cell_record*> by_key;
  for (const cell_record& each : run.cells) {
    if (each.identity.experiment == experiment) by_key[each.identity.key] = &each;
  }
  std::vector<claim_record> records;
  for (const cell_record& each : run.cells) {
    const cell_identity& id = each.identity;
    if (id.experiment != experiment || !stated.of.matches(parse_settings(id.settings))) continue;
    std::vector<const cell_record*> cells{&each};
    if (!stated.over.empty()) {
      cells.push_back(by_key[stated.baseline_of(plugin, parse_cell(plugin, id.settings))]);
      if (cells.back() == &each) continue;
    }
    for (const claim& one : claims_about(each, stated)) {
      claim_record& record = records.emplace_back();
      record.experiment = experiment;
      record.claim = one.text;
      record.cell = id.key;
      record.unit = one.over.empty() ? one.measured.unit : "ratio";
      record.bound = bound_text(one);
      if (applies(one, run.environment)) judge_cells(record, one, cells);
    }
  }
  return records;
}

}  // namespace gpusweep
