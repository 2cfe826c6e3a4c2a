#include "experiment/subjects/program/printed_direction.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "base/text.hpp"
#include "base/units.hpp"

namespace gpusweep {
namespace {

constexpr char figure_mark = '#';

std::size_t start_of_value(const std::string& pattern) {
  if (const std::size_t named = pattern.find("(?<value>"); named != std::string::npos) return named;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '\\') {
      ++at;
    } else if (pattern[at] == '(' && pattern.compare(at + 1, 1, "?") != 0) {
      return at;
    }
  }
  return 0;
}

// The words that a piece of a pattern spells out, and a mark for each run of digits.
std::vector<std::string> spelt_words(std::string piece) {
  for (const char* name : {"?<value>", "?<unit>", "?<part>"}) piece = replace_all(piece, name, "");
  piece = replace_all(replace_all(piece, "\\/", "/"), " per ", "/");
  std::string text;
  for (std::size_t at = 0; at < piece.size(); ++at) {
    const std::size_t start = at;
    if (piece[at] == '\\') ++at;
    if (piece[start] == '[') at = std::min(piece.find(']', at), piece.size());
    const std::string atom = piece.substr(start, at + 1 - start);
    if (atom == "\\S" || atom.find("\\d") != std::string::npos ||
        atom.find("0-9") != std::string::npos) {
      text += {' ', figure_mark, ' '};
    } else if (atom != "?") {
      text += is_plain(atom, "/_") || static_cast<unsigned char>(atom[0]) > 127 ? atom : " ";
    }
  }
  std::vector<std::string> words = split(text, ' ');
  std::erase(words, "");
  return words;
}

bool is_mark(const std::string& word) {
  return word[0] == figure_mark;
}

constexpr std::string_view gain_words =
    " acc accuracy auc bleu bw efficiency f1 gain hits hitrate iou mfu hfu occupancy perf "
    "performance precision psnr quality recall reward score speed ssim top1 top5 util utilisation "
    "utilization ";
constexpr std::string_view cost_words =
    " allocations allocs bytes cost cycles delay drop duration elapsed energy err error errors "
    "failure failures fault faults instructions jitter lat latency loss mem memory miss misses "
    "overhead perplexity power rss runtime size slowdown stalls time ";

bool is_listed_in(std::string_view list, const std::string& word) {
  return list.find(' ' + word + ' ') != std::string_view::npos;
}

// As direction_of(), and for rates that are no units that it could convert, such as TOPS.
direction direction_of_unit(const std::string& unit) {
  const std::string word = lower(unit);
  return word.ends_with("flops") || is_listed_in(" mips gips mops gops tops ", word)
             ? direction::higher
             : direction_of(unit);
}

// The last word that shows one decides, so "bandwidth_time" is a time and "mean_speed" a speed. A
// rate is of what precedes it, as in "miss_rate".
direction direction_of_label(const std::string& label) {
  const std::string spelt = replace_all(label, "_per_", "/");
  if (direction_of_unit(spelt) != direction::neither) return direction_of_unit(spelt);
  const std::vector<std::string> words = split(spelt, '_');
  bool is_rate = false;
  for (const std::string& each : std::views::reverse(words)) {
    if (each.empty()) continue;
    if (direction_of_unit(each) != direction::neither) return direction_of_unit(each);
    const std::string word = lower(each.substr(0, each.find('/')));
    const auto ends_it = [&](const char* end) { return word.ends_with(end); };
    if (is_listed_in(gain_words, word) ||
        std::ranges::any_of(std::array{"throughput", "goodput", "bandwidth", "speedup"}, ends_it))
      return direction::higher;
    if (is_listed_in(cost_words, word)) return direction::lower;
    is_rate = is_rate || word == "rate";
  }
  return is_rate ? direction::higher : direction::neither;
}

}  // namespace

std::optional<direction> printed_direction(const metric& measured, const std::string& pattern) {
  const std::size_t value = start_of_value(pattern);
  const std::vector<std::string> after = spelt_words(pattern.substr(value));
  const auto unit = std::ranges::find_if_not(after, is_mark);
  // A word before a further figure may be the label of that one.
  const bool is_label =
      unit != after.end() && (pattern.find(*unit + ':', value) != std::string::npos ||
                              pattern.find(*unit + '=', value) != std::string::npos);
  const direction spelt =
      unit == after.end() || is_label ? direction::neither : direction_of_unit(*unit);
  if (spelt == direction::higher) return spelt;
  for (const direction each : {direction_of_unit(measured.unit), spelt}) {
    if (each != direction::neither) return each;
  }
  // A word just after an earlier figure is the unit of that one.
  const std::vector<std::string> before = spelt_words(pattern.substr(0, value));
  const bool has_label =
      !before.empty() && (before.size() == 1 || !is_mark(before[before.size() - 2]));
  const direction labelled = has_label ? direction_of_label(before.back()) : direction::neither;
  const direction named = direction_of_label(measured.name);
  if (named == direction::higher || labelled == direction::higher) return direction::higher;
  const bool is_cost = named == direction::lower || labelled == direction::lower ||
                       measured.name == "t" || unit_factor(measured.unit, "B");
  return is_cost ? std::optional(direction::lower) : std::nullopt;
}

}  // namespace gpusweep
