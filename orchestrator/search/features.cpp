#include "search/features.hpp"

#include <cmath>
#include <set>

#include "analysis/statistics.hpp"
#include "base/quantity.hpp"

namespace gpusweep::search {
namespace {

// With more, the products would outnumber all that a search can learn.
constexpr std::size_t most_multiplied = 10;

// One parameter's value in each choice of a dimension. Each side of `16,8` is a column.
struct column {
  std::size_t dimension;
  std::vector<std::string> texts;
  std::vector<double> numbers;  // empty unless all are
};

std::vector<double> numbers_in(const std::vector<std::string>& texts) {
  std::vector<double> all;
  for (const std::string& each : texts) {
    const auto parts = split_quantity(each);
    if (!parts || !std::isfinite(parts->number)) return {};
    all.push_back(parts->number * microseconds_per(parts->unit).value_or(1));
  }
  return all;
}

std::vector<column> columns_of(const std::vector<dimension>& dimensions) {
  std::vector<column> all;
  for (std::size_t d = 0; d < dimensions.size(); ++d) {
    std::map<std::pair<std::string, std::size_t>, std::vector<std::string>> texts;
    for (std::size_t i = 0; i < dimensions[d].size(); ++i) {
      for (const auto& [name, value] : dimensions[d][i]) {
        std::vector<std::string> sides = split(value, ',');
        if (sides.size() > 3) sides = {value};
        for (std::size_t side = 0; side < sides.size(); ++side)
          texts.try_emplace({name, side}, dimensions[d].size(), "1").first->second[i] = sides[side];
      }
    }
    for (const auto& [name, each] : texts) all.push_back({d, each, numbers_in(each)});
  }
  return all;
}

// Each value's place among the distinct ones, from 0.
template <class Value>
std::vector<float> places_of(const std::vector<Value>& values) {
  const std::set<Value> distinct(values.begin(), values.end());
  const std::vector<Value> sorted(distinct.begin(), distinct.end());
  return transformed(values, [&](const Value& each) {
    return static_cast<float>(std::ranges::lower_bound(sorted, each) - sorted.begin());
  });
}

std::vector<float> divided(std::vector<float> values, float by) {
  for (float& each : values) each /= by;
  return values;
}

std::vector<float> in_order(const std::vector<double>& numbers) {
  const std::vector<float> places = places_of(numbers);
  return divided(places, std::max(1.0F, std::ranges::max(places)));
}

// 1 for each that is no power of two, less the mean of that.
std::vector<float> non_power_terms_of(const std::vector<double>& numbers) {
  const std::vector<double> odd = transformed(numbers, [](double each) -> double {
    int exponent = 0;
    return each >= 1 && std::frexp(each, &exponent) != 0.5 ? 1 : 0;
  });
  const double centre = mean(odd);
  return transformed(odd, [&](double each) { return static_cast<float>(each - centre); });
}

std::vector<float> logarithms_of(const std::vector<double>& numbers) {
  const double least = std::ranges::min(numbers);
  return transformed(numbers,
                     [&](double each) { return static_cast<float>(std::log(each / least)); });
}

}  // namespace

features::features(const std::vector<dimension>& dimensions) {
  std::vector<column> columns = columns_of(dimensions);
  std::erase_if(columns,
                [](const column& each) { return std::ranges::max(places_of(each.texts)) == 0; });
  const double share = 2 / static_cast<double>(std::max<std::size_t>(columns.size(), 2));
  std::vector<term> factors;
  for (const auto& [axis, texts, numbers] : columns) {
    const std::vector<float> identities = places_of(texts);
    const bool is_ordered = !numbers.empty() && std::ranges::max(identities) > 1;
    add({{axis, identities}}, share * (is_ordered ? 0.3 : 1));
    if (!is_ordered) continue;
    add({{axis, in_order(numbers)}}, share * 1.1);
    non_power_terms_.push_back({axis, non_power_terms_of(numbers)});
    if (std::ranges::min(numbers) > 0) factors.push_back({axis, logarithms_of(numbers)});
  }
  // What fits on a device is often a product, such as the threads of a block.
  if (factors.size() > most_multiplied) return;
  for (std::size_t i = 0; i < factors.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      std::vector<term> pair{factors[i], factors[j]};
      const float span = std::ranges::max(pair[0].by_choice) + std::ranges::max(pair[1].by_choice);
      for (term& each : pair) each.by_choice = divided(each.by_choice, std::max(span, 1e-6F));
      add(pair, share / static_cast<double>(factors.size() - 1));
    }
  }
}

void features::add(std::vector<term> terms, double weight) {
  sums_.push_back(std::move(terms));
  weights_.push_back(static_cast<float>(weight));
}

float features::sum_of(const std::vector<term>& terms, const point& which) {
  float sum = 0;
  for (const term& each : terms) sum += each.by_choice[which[each.dimension]];
  return sum;
}

void features::append(const point& which, std::vector<float>& to) const {
  for (const std::vector<term>& terms : sums_) to.push_back(sum_of(terms, which));
}

}  // namespace gpusweep::search
