#include "analysis/judge/positions.hpp"

#include <fmt/format.h>

#include "analysis/statistics.hpp"

namespace gpusweep {
namespace {

std::string ordinal(std::size_t number) {
  const std::size_t last = number / 10 % 10 == 1 ? 0 : number % 10;
  return fmt::format("{}{}", number, std::array{"th", "st", "nd", "rd"}.at(last > 3 ? 0 : last));
}

using figures = std::vector<std::vector<double>>;

// For each round, one execution's figures: each is the mean over the round's executions.
figures of_one_execution(const judged_side& side) {
  figures all;
  for (std::size_t i = 0; i < side.printed.size(); ++i) {
    const std::vector<double>& samples = side.printed[i].samples;
    auto executions = static_cast<std::size_t>(i < side.executions.size() ? side.executions[i] : 1);
    if (samples.size() % executions != 0) executions = 1;
    std::vector<double>& one = all.emplace_back(samples.size() / executions);
    for (std::size_t k = 0; k < samples.size(); ++k)
      one[k % one.size()] += samples[k] / static_cast<double>(executions);
  }
  return all;
}

}  // namespace

std::vector<position> positions_of(const judged_side& a, const judged_side& b) {
  const auto has_several = [](const round_record& each) { return each.samples.size() > 1; };
  if (std::ranges::none_of(a.printed, has_several) && std::ranges::none_of(b.printed, has_several))
    return {};
  const std::array sides{of_one_execution(a), of_one_execution(b)};
  std::size_t fewest = SIZE_MAX;
  std::size_t most = 0;
  for (const figures& side : sides) {
    if (side.empty()) return {};
    for (const std::vector<double>& each : side) {
      fewest = std::min(fewest, each.size());
      most = std::max(most, each.size());
    }
  }
  if (fewest == 0) return {};

  std::vector<position> all;
  const auto add = [&](std::string name, std::size_t first, std::size_t count) {
    const auto mean_in = [&](const std::vector<double>& each) {
      return mean(std::span(each).subspan(first, count));
    };
    all.push_back(
        {std::move(name), transformed(sides[0], mean_in), transformed(sides[1], mean_in)});
  };
  add("the mean of its figures", 0, std::dynamic_extent);
  const std::size_t blocks = fewest == most && most > 1 ? std::min(most, most_positions) : 0;
  for (std::size_t block = 0; block < blocks; ++block) {
    const std::size_t first = block * most / blocks;
    const std::size_t end = (block + 1) * most / blocks;
    const std::string from =
        end - first > 1 ? "the mean of the " + ordinal(first + 1) + " to " : "";
    add(fmt::format("{}the {} of its {} figures", from, ordinal(end), most), first, end - first);
  }
  return all;
}

std::optional<position> harmonic_means_of(const judged_side& a, const judged_side& b) {
  const auto has_negative = [](const round_record& each) {
    return std::ranges::min(each.samples) < 0;
  };
  if (std::ranges::any_of(a.printed, has_negative) || std::ranges::any_of(b.printed, has_negative))
    return std::nullopt;
  const auto harmonic_mean = [](const round_record& each) {
    if (std::ranges::min(each.samples) == 0) return 0.0;
    return 1 / mean(transformed(each.samples, [](double one) { return 1 / one; }));
  };
  return position{"the harmonic mean of its figures, which follows their time",
                  transformed(a.printed, harmonic_mean), transformed(b.printed, harmonic_mean),
                  false};
}

}  // namespace gpusweep
