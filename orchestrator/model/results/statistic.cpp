#include "model/results/statistic.hpp"

#include <cmath>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"

namespace gpusweep {

statistic statistic::parse(std::string_view text) {
  const std::string word = lower(trim(text));
  if (word == "median" || word == "value") return {};
  if (word == "mean") return {word, std::nullopt};
  if (word == "min" || word == "max") return {word, word == "max" ? 1 : 0};
  const auto number = word.starts_with('p') ? split_quantity(word.substr(1)) : std::nullopt;
  if (!number || !number->unit.empty()) {
    throw input_error("unknown statistic " + json_quote(text) +
                      suggest(word, {"median", "mean", "min", "max", "p90", "p99", "p99.9"}));
  }
  if (number->number < 1e-4 || number->number > 100 - 1e-4)
    throw input_error("a percentile is from p0.0001 to p99.9999; for the ends, write min or max");
  return {"p" + real_text(number->number), number->number / 100};
}

std::size_t statistic::samples_needed() const {
  const double beyond = share ? std::min(*share, 1 - *share) : 0;
  return beyond > 0 ? static_cast<std::size_t>(std::ceil(1 / beyond * (1 - 1e-9))) : 1;
}

}  // namespace gpusweep
