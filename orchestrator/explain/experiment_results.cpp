#include "explain/experiment_results.hpp"

#include "analysis/judge/comparison.hpp"
#include "analysis/summary.hpp"
#include "analysis/true_bandwidth.hpp"
#include "base/quantity.hpp"
#include "model/readable.hpp"

namespace gpusweep {
namespace {

// Stricter than usual, since every rule tries many pairs.
constexpr double most_p = 0.01;

// With too few rounds for a test, no noise that we have seen reaches this.
constexpr double ratio_without_test = 3;

double number_in(const std::string& text) {
  const auto parts = split_quantity(text);
  return parts && parts->unit.empty() ? parts->number : 0;
}

template <class Wanted>
std::string listed(const value_map& values, Wanted wanted) {
  std::string text;
  for (const auto& [name, value] : values) {
    if (wanted(name)) text.append(text.empty() ? "" : " ").append(name).append("=").append(value);
  }
  return text;
}

double volume_of(const std::string& dimensions) {
  double product = 1;
  for (const std::string& size : split(dimensions, ',')) product *= number_in(size);
  return product;
}

std::optional<evidence> ratio_of(const cell_record& cell, const result* a, const result* b,
                                 double factor) {
  if (a == nullptr || b == nullptr || b->total->value <= 0 ||
      a->total->value < factor * b->total->value)
    return std::nullopt;
  const double ratio = a->total->value / b->total->value;
  if (!std::isfinite(ratio)) return std::nullopt;
  comparison tested;
  if (!a->rounds.empty() && !b->rounds.empty())
    tested = judge_rounds(*b, *a,
                          {std::min(0.05, (factor - 1) / 2), resolution_of(cell, *a),
                           a->measured.summary, relation::one_run});
  if (tested.p ? *tested.p > most_p || !tested.increased : ratio < ratio_without_test)
    return std::nullopt;
  // The evidence shows both medians, so its interval must cover their ratio.
  if (tested.ci_low) tested.ci_low = std::min(*tested.ci_low, ratio);
  if (tested.ci_high) tested.ci_high = std::max(*tested.ci_high, ratio);
  return evidence{"",    a->measured.name, a->measured.unit, a->total->value, "", b->total->value,
                  ratio, tested.ci_low,    tested.ci_high};
}

// The cache may save both the reading and the writing of all that it holds. The roof is a copy's,
// which other kernels can beat by a little.
bool outruns_memory(const measured_cell& cell, const experiment_results& all) {
  const double beyond_roof =
      cell.value("bandwidth").value_or(0) - 1.25 * all.fact("roof_bandwidth");
  return all.fact("roof_bandwidth") > 0 &&
         1e3 * beyond_roof * cell.value("kernel_time").value_or(0) > 2 * all.fact("l2_bytes");
}

}  // namespace

measured_cell::measured_cell(const cell_record& record)
    : record_(&record),
      settings_(parse_settings(record.identity.settings)),
      in_key_(parse_settings(record.identity.key)) {}

std::string measured_cell::text(std::string_view parameter) const {
  const auto found = settings_.find(parameter);
  return found == settings_.end() ? "" : found->second;
}

double measured_cell::number(std::string_view parameter) const {
  return number_in(text(parameter));
}

bool measured_cell::is(std::string_view parameter,
                       std::initializer_list<std::string_view> values) const {
  return std::ranges::count(values, text(parameter)) > 0;
}

double measured_cell::resolved_blocks() const {
  return volume_of(record_->resolved_blocks.empty() ? text("blocks") : record_->resolved_blocks);
}

double measured_cell::resolved_threads() const {
  return volume_of(record_->resolved_threads.empty() ? text("threads") : record_->resolved_threads);
}

const result* measured_cell::find(std::string_view metric) const {
  if (are_bytes_doubted_ && rests_on_stated_bytes(metric)) return nullptr;
  const result* found = record_->find(metric);
  return found != nullptr && found->total ? found : nullptr;
}

std::optional<double> measured_cell::value(std::string_view metric) const {
  const result* found = find(metric);
  return found != nullptr ? std::optional(found->total->value) : std::nullopt;
}

std::string measured_cell::key_without(const std::set<std::string>& parameters) const {
  return listed(in_key_, [&](const std::string& name) { return !parameters.contains(name); });
}

std::string measured_cell::values_of(const std::set<std::string>& parameters) const {
  return listed(settings_, [&](const std::string& name) { return parameters.contains(name); });
}

cell_choice with(std::string parameter, std::vector<std::string> values) {
  return [parameter = std::move(parameter), values = std::move(values)](const measured_cell& cell) {
    return std::ranges::count(values, cell.text(parameter)) > 0;
  };
}

std::string contrast::times() const {
  return readable(ratio(), "ratio");
}
std::string contrast::greater_text() const {
  return readable(proof.value, proof.unit);
}
std::string contrast::lesser_text() const {
  return readable(proof.base, proof.unit);
}

std::optional<contrast> exceeds(const measured_cell& a, const measured_cell& b,
                                std::string_view metric, double factor) {
  std::optional<evidence> proof = ratio_of(a.record(), a.find(metric), b.find(metric), factor);
  if (!proof) return std::nullopt;
  proof->cell = a.key();
  proof->over = b.key();
  return contrast{&a, &b, *proof};
}

std::optional<contrast> exceeds(const measured_cell& cell, std::string_view metric,
                                std::string_view other, double factor) {
  std::optional<evidence> proof =
      ratio_of(cell.record(), cell.find(metric), cell.find(other), factor);
  if (!proof) return std::nullopt;
  proof->cell = cell.key();
  proof->over = other;
  return contrast{&cell, &cell, *proof};
}

void keep_strongest(std::optional<contrast>& kept, const std::optional<contrast>& found) {
  if (found && (!kept || found->ratio() > kept->ratio())) kept = found;
}

evidence figure_of(const measured_cell& cell, std::string_view metric) {
  const result& found = *cell.find(metric);
  return {cell.key(), found.measured.name, found.measured.unit, found.total->value, "", 0, {}, {},
          {}};
}

experiment_results::experiment_results(const std::vector<const cell_record*>& cells,
                                       const fact_map& facts)
    : facts_(&facts) {
  for (const cell_record* each : cells) {
    if (each->status != cell_status::ok) continue;
    measured_cell& added = cells_.emplace_back(*each);
    if (each->is_questioned || outruns_memory(added, *this) ||
        !contradiction_of_bandwidth(*each, facts).empty())
      added.doubt_bytes();
  }
}

double experiment_results::fact(const std::string& name) const {
  return number_in(fact_or_empty(*facts_, name));
}

// By keys, which lack defaults. So a cell meets one in which a further parameter applies.
std::vector<cell_group> experiment_results::groups(const std::set<std::string>& varied) const {
  std::vector<cell_group> all;
  std::map<std::string, std::size_t> positions;
  for (const measured_cell& each : cells_) {
    const auto [found, is_new] = positions.try_emplace(each.key_without(varied), all.size());
    if (is_new) all.emplace_back();
    all[found->second].push_back(&each);
  }
  return all;
}

std::optional<contrast> experiment_results::strongest(const std::set<std::string>& varied,
                                                      const cell_choice& is_suspect,
                                                      const cell_choice& is_control,
                                                      std::string_view metric,
                                                      double factor) const {
  std::optional<contrast> kept;
  if (std::ranges::none_of(cells_, is_suspect)) return kept;
  for (const cell_group& group : groups(varied)) {
    const measured_cell* control = nullptr;
    for (const measured_cell* each : group) {
      if (is_control(*each) && each->value(metric) &&
          (control == nullptr || each->value(metric) < control->value(metric)))
        control = each;
    }
    for (const measured_cell* each : group) {
      if (control != nullptr && is_suspect(*each))
        keep_strongest(kept, exceeds(*each, *control, metric, factor));
    }
  }
  return kept;
}

const measured_cell* experiment_results::uncontrolled(const std::set<std::string>& varied,
                                                      const cell_choice& is_suspect,
                                                      const cell_choice& is_control) const {
  if (std::ranges::none_of(cells_, is_suspect)) return nullptr;
  for (const cell_group& group : groups(varied)) {
    if (std::ranges::any_of(group, [&](const measured_cell* each) { return is_control(*each); }))
      continue;
    for (const measured_cell* each : group) {
      if (is_suspect(*each)) return each;
    }
  }
  return nullptr;
}

}  // namespace gpusweep
