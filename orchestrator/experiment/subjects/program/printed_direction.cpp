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
    "performance precision psnr quality recall reward speed ssim top1 top5 util utilisation "
    "utilization ";
constexpr std::string_view cost_words =
    " allocations allocs bytes cer cost cycles delay duration elapsed energy fid instructions "
    "jitter "
    "lat latency mae mem memory mse overhead power ppl rmse rss runtime size slowdown time wer ";
// More is better of a rate of these. Other rates and scores, such as a learning rate, show no way.
constexpr std::string_view wanted_things =
    " data fill frame hit message packet pass query request success token transfer update win ";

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

// As errors and misses are, of which even a higher rate is worse.
bool is_mishap(const std::string& word) {
  return direction_of(word + "/s") == direction::lower;
}

bool is_rate_or_score(const std::string& word) {
  return is_listed_in(" rate ratio score ", lower(word));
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
    if (is_rate && is_listed_in(wanted_things, word))
      return is_mishap(label) ? direction::lower : direction::higher;
    if (is_listed_in(cost_words, word) || is_mishap(word)) return direction::lower;
    is_rate = is_rate || is_rate_or_score(word);
  }
  return direction::neither;
}

// The word before the figure. A rate or a score comes with the word that says what it is of.
std::string label_before(const std::string& start) {
  const std::vector<std::string> words = spelt_words(start);
  if (words.size() < 2) return words.empty() ? "" : words.back();
  const std::string& last = words.back();
  const std::string& earlier = words[words.size() - 2];
  // A word just after an earlier figure is the unit of that one.
  if (is_mark(earlier)) return "";
  const bool is_phrase =
      is_rate_or_score(last) ||
      (last.find('/') != std::string::npos &&
       start.find(earlier + ' ' + last.substr(0, last.find('/'))) != std::string::npos);
  return is_phrase ? earlier + '_' + last : last;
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
  const std::string label = label_before(pattern.substr(0, value));
  const direction labelled = direction_of_label(label);
  const direction named = direction_of_label(measured.name);
  const bool counts_mishaps = (labelled == direction::lower && is_mishap(label)) ||
                              (named == direction::lower && is_mishap(measured.name));
  for (const auto& [each, text] :
       {std::pair(spelt == direction::higher ? spelt : direction::neither,
                  unit == after.end() ? "" : *unit),
        std::pair(direction_of_unit(measured.unit), measured.unit),
        std::pair(spelt, std::string())}) {
    // A unit such as 1/s doesn't say what it counts.
    const bool is_bare = text.starts_with('/') || text.starts_with("1/") || text == "Hz";
    if (each != direction::neither) return is_bare && counts_mishaps ? direction::lower : each;
  }
  if (named == direction::higher || labelled == direction::higher)
    return counts_mishaps ? std::nullopt : std::optional(direction::higher);
  const bool is_cost = named == direction::lower || labelled == direction::lower ||
                       measured.name == "t" || unit_factor(measured.unit, "B");
  return is_cost ? std::optional(direction::lower) : std::nullopt;
}

}  // namespace gpusweep
