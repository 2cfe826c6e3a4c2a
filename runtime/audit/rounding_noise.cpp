#include "audit/rounding_noise.hpp"

#include <algorithm>
#include <cmath>

#include "audit/placement.hpp"
#include "audit/value_profile.hpp"
#include "support/quantile.hpp"
#include "support/stopwatch.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const unsigned most_reruns = 12;
const unsigned fewest_reruns = 4;
const double rerun_budget_us = 3e6;

// A dozen runs don't show the whole spread.
const double allowance = 2;

std::vector<double> wanted_values(const disputed_output& output, const buffer_reader& read,
                                  const std::vector<std::size_t>& indices) {
  if (output.of_sums) return std::vector<double>(indices.size(), sum_of(*output.wanted, read));
  return values_at(*output.wanted, read, indices);
}

// How far the reference moves at the suspects, and at a spread of other places.
class movement {
 public:
  movement(const disputed_output& output, const mismatch& found, const buffer_reader& unmoved)
      : output_(&output) {
    const auto count =
        static_cast<std::size_t>(output.of_sums ? 1 : output.wanted->element_count());
    for (std::size_t i = 0; i < count; i += (count / 512) | 1U) spread_.push_back(i);
    places_ = spread_;
    for (const mismatch::suspect& each : found.suspects) places_.push_back(each.index);
    std::sort(places_.begin(), places_.end());
    first_ = wanted_values(output, unmoved, places_);
    moved_.resize(places_.size());
    for (const mismatch::suspect& each : found.suspects) take(place_of(each.index), each.wanted);
  }

  void add(const buffer_reader& read) {
    const std::vector<double> values = wanted_values(*output_, read, places_);
    for (std::size_t i = 0; i < values.size(); ++i) take(i, values[i]);
  }

  double typical() const {
    std::vector<double> all;
    all.reserve(spread_.size());
    for (const std::size_t index : spread_) all.push_back(moved_[place_of(index)]);
    return quantile_of(all, 0.75);
  }

  bool explains(const mismatch& found) const {
    const double everywhere = typical();
    return std::all_of(found.suspects.begin(), found.suspects.end(),
                       [&](const mismatch::suspect& each) -> bool {
                         tolerance widened = output_->allowed;
                         widened.widen(allowance * (everywhere + moved_[place_of(each.index)]));
                         return widened.allows(each.found, each.wanted);
                       });
  }

 private:
  std::size_t place_of(std::size_t index) const {
    return static_cast<std::size_t>(std::lower_bound(places_.begin(), places_.end(), index) -
                                    places_.begin());
  }

  void take(std::size_t place, double value) {
    const double distance = std::fabs(value - first_[place]);
    if (std::isfinite(distance)) moved_[place] = std::max(moved_[place], distance);
  }

  const disputed_output* output_;
  std::vector<std::size_t> spread_;
  std::vector<std::size_t> places_;
  std::vector<double> first_;
  std::vector<double> moved_;
};

bool are_alike(const std::vector<double>& found, const std::vector<double>& wanted,
               const tolerance& allowed) {
  return found.size() == wanted.size() &&
         std::equal(found.begin(), found.end(), wanted.begin(),
                    [&](double one, double other) { return allowed.allows(one, other); });
}

// Of the sorted values, which shows a change in their distribution.
double mean_distance(const std::vector<double>& one, const std::vector<double>& other) {
  const std::size_t count = std::min(one.size(), other.size());
  double sum = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const double distance =
        std::fabs(one[i * one.size() / count] - other[i * other.size() / count]);
    if (std::isfinite(distance)) sum += distance;
  }
  return count == 0 ? HUGE_VAL : sum / static_cast<double>(count);
}

// Rounding makes differences that are small beside a typical value.
bool has_wide_difference(const mismatch& found, const disputed_output& output) {
  if (found.count == 0 || !is_real(output.wanted->type.element)) return found.count > 0;
  std::vector<double> distances;
  distances.reserve(found.suspects.size());
  for (const mismatch::suspect& each : found.suspects) {
    const double distance = std::fabs(each.found - each.wanted);
    distances.push_back(std::isnan(distance) ? HUGE_VAL : distance);
  }
  return median_of(distances) > (0.01 + 4 * output.allowed.rtol()) * output.magnitude;
}

}  // namespace

bool is_rounding_noise(const disputed_output& output, mismatch found, const rerun& again) {
  // Of very many suspects only some are kept, so a second look goes to those that stand out.
  for (int look = 0; look < 2 && found.count > 0; ++look) {
    movement seen(output, found, again(0));
    const stopwatch watch;
    for (unsigned runs = 1; !seen.explains(found); ++runs) {
      if (runs > most_reruns || (runs > fewest_reruns && watch.elapsed_us() > rerun_budget_us))
        return false;
      seen.add(again(runs));
    }
    if (found.suspects.size() == found.count) break;
    tolerance widened = output.allowed;
    widened.widen(allowance * seen.typical());
    found = output.expected->find_in(*output.found, output.read_found, widened, output.exempt);
  }
  return true;
}

bool has_same_values(const disputed_output& output, const buffer_reader& read_wanted) {
  const std::vector<double> wanted = sorted_values(*output.wanted, read_wanted);
  return are_alike(sorted_values(*output.found, output.read_found), wanted, output.allowed);
}

order order_of(const disputed_output& output, const mismatch& found, const rerun& again) {
  if (output.of_sums) return order::fixed;
  std::vector<double> first;
  std::size_t most_differing = 0;
  placement places;
  double most_distance = 0;
  bool keeps_its_values = true;
  const stopwatch watch;
  for (unsigned runs = 0; runs < most_reruns; ++runs) {
    if (runs >= fewest_reruns && watch.elapsed_us() > rerun_budget_us / 10) break;
    const buffer_reader read = again(0);
    const mismatch own = output.expected->find_in(*output.wanted, read, output.allowed);
    if (most_differing == 0 && !has_wide_difference(own, output)) continue;
    const std::vector<double> values = sorted_values(*output.wanted, read);
    if (most_differing == 0) {
      first = values;
      runs = 0;
    }
    most_differing = std::max(most_differing, own.count);
    places.add_run(*output.wanted, read);
    keeps_its_values = keeps_its_values && are_alike(values, first, output.allowed);
    most_distance = std::max(most_distance, mean_distance(values, first));
  }
  if (most_differing == 0) return order::fixed;
  const std::vector<double> values = sorted_values(*output.found, output.read_found);
  const std::size_t times = 4;
  const bool is_alike = keeps_its_values
                            ? are_alike(values, first, output.allowed)
                            : found.count <= times * most_differing &&
                                  mean_distance(values, first) <= times * most_distance;
  if (!is_alike) return order::varies_otherwise;
  if (!keeps_its_values) return order::varies_in_values;
  if (places.fills_other_places(*output.found, output.read_found))
    return order::varies_in_other_places;
  return places.crosses_borders(*output.found, output.read_found) ? order::varies_further
                                                                  : order::varies_alike;
}

}  // namespace sdk
}  // namespace gpusweep
