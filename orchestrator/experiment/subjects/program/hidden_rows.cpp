#include "experiment/subjects/program/hidden_rows.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "base/sort_by.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"
#include "program_spec/row_names.hpp"

namespace gpusweep {
namespace {

constexpr std::size_t least_recurrences = 3;
constexpr std::size_t most_recurrences = 8;
constexpr double wide_ratio = 1.5;

struct label_history {
  const std::string* quote;
  std::size_t samples;       // in this round
  std::vector<double> logs;  // of each round's median

  [[nodiscard]] double level() const {
    return std::accumulate(logs.begin(), logs.end(), 0.0) / static_cast<double>(logs.size());
  }
};

// Its first figures, as long as each is worse than the next, up to a quarter of all.
void drop_warm_up(std::vector<label_history>& all, std::size_t samples, direction better) {
  std::size_t count = 0;
  for (std::size_t dropped = 0; count + 1 < all.size(); ++count) {
    dropped += all[count].samples;
    const double fall = all[count].level() - all[count + 1].level();
    const bool is_early = 4 * dropped <= samples || (count == 0 && 3 * dropped <= samples);
    if (!is_early || (better == direction::higher ? -fall : fall) <= 0) break;
  }
  all.erase(all.begin(), all.begin() + static_cast<std::ptrdiff_t>(count));
}

// An analysis of variance. Noise alone passes its bound about once in 10,000 times, or less.
bool differ_beyond_noise(const std::vector<label_history>& all) {
  const auto labels = static_cast<double>(all.size());
  double centre = 0;
  for (const label_history& each : all) centre += each.level() / labels;
  double between = 0;
  double within = 0;
  for (const label_history& each : all) {
    const auto rounds = static_cast<double>(each.logs.size());
    between += rounds * std::pow(each.level() - centre, 2) / (labels - 1);
    for (const double value : each.logs)
      within += std::pow(value - each.level(), 2) / (rounds - 1) / labels;
  }
  return between > (10 + (200 / std::pow(labels - 1, 2))) * within;
}

}  // namespace

void labelled_samples::add(const std::string& key, const std::string& quote, double value) {
  if (key.empty()) return;
  const auto [position, is_new] = positions_.try_emplace(key, labels_.size());
  if (is_new) labels_.push_back({key, quote, {}});
  labels_[position->second].values.push_back(value);
  ++count_;
}

void labelled_samples::refuse_hidden_rows(const std::string& name, direction better,
                                          subject_spec::names_seen& earlier) const {
  if (labels_.size() < 2 || better == direction::neither) return;
  std::vector<label_history> all;
  for (const label& each : labels_) {
    std::vector<double> values = each.values;
    std::ranges::sort(values);
    // Of two, the better, since a stall only ever makes a figure worse.
    const double middle = values[(values.size() - (better == direction::lower ? 1 : 0)) / 2];
    // Each is a figure, and a number that keeps equal ones apart.
    std::set<std::string>& kept = earlier[name + '\n' + each.key];
    if (middle > 0 && kept.size() < most_recurrences)
      kept.insert(fmt::format("{} {}", std::log(middle), kept.size()));
    if (kept.size() < least_recurrences) continue;
    all.push_back({&each.quote, values.size(), {}});
    for (const std::string& text : kept)
      all.back().logs.push_back(std::strtod(text.c_str(), nullptr));
  }
  drop_warm_up(all, count_, better);
  if (all.size() < 2 || !differ_beyond_noise(all)) return;
  sort_by(all, &label_history::level);
  // A long log may well have a few steps that are always slow.
  const std::size_t outliers = all.size() > sdk::most_doubtful_labels ? all.size() / 4 : 0;
  const label_history& low = all[outliers];
  const label_history& high = all[all.size() - 1 - outliers];
  if (std::ranges::min(high.logs) - std::ranges::max(low.logs) < std::log(wide_ratio)) return;
  throw input_error(fmt::format(
      "figures in {} that are {:.1f} times those in {}, round after round, so they are rows of a "
      "table; put what names a row in (?<part>...), or write `parts: false` if they are samples of "
      "one figure",
      json_quote(printable(*high.quote)), std::exp(high.level() - low.level()),
      json_quote(printable(*low.quote))));
}

}  // namespace gpusweep
