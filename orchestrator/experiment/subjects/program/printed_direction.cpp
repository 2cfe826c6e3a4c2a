#include "experiment/subjects/program/printed_direction.hpp"

#include <algorithm>

#include "base/text.hpp"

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

// As the last word of a label or a name. "bandwidth_time" is a time.
direction direction_of_label(const std::string& label) {
  const std::string word = lower(label);
  for (const char* end : {"throughput", "bandwidth", "speedup", "_per_s", "_per_sec"}) {
    if (word.ends_with(end)) return direction::higher;
  }
  const direction whole = direction_of(label);
  return whole != direction::neither ? whole : direction_of(label.substr(label.rfind('_') + 1));
}

}  // namespace

direction printed_direction(const metric& measured, const std::string& pattern) {
  const std::size_t value = start_of_value(pattern);
  const std::vector<std::string> after = spelt_words(pattern.substr(value));
  const auto unit = std::ranges::find_if_not(after, is_mark);
  // A word before a further figure may be the label of that one.
  const bool is_label =
      unit != after.end() && (pattern.find(*unit + ':', value) != std::string::npos ||
                              pattern.find(*unit + '=', value) != std::string::npos);
  const direction spelt =
      unit == after.end() || is_label ? direction::neither : direction_of(*unit);
  if (spelt == direction::higher) return spelt;
  for (const direction each : {direction_of(measured.unit), spelt}) {
    if (each != direction::neither) return each;
  }
  // A word just after an earlier figure is the unit of that one.
  const std::vector<std::string> before = spelt_words(pattern.substr(0, value));
  const bool has_label =
      !before.empty() && (before.size() == 1 || !is_mark(before[before.size() - 2]));
  const bool is_rate = (has_label && direction_of_label(before.back()) == direction::higher) ||
                       direction_of_label(measured.name) == direction::higher;
  return is_rate ? direction::higher : direction::lower;
}

}  // namespace gpusweep
