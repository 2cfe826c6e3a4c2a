#include "program_spec/row_words.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "program_spec/line_kinds.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// Totals grow with steps. Steps and repetitions do the same work again, which items may not.
const char* const step_words = " episode epoch frame it iter iteration step tick ";
const char* const repetition_words =
    " attempt call cycle execution i inference invocation lap launch loop measurement pass rep "
    "repeat repetition round run sample seed token trial try warmup ";
const char* const item_words =
    " id idx image img index no pid req request result seq thread tid timestamp ts ";
const char* const size_words =
    " batch batch_size block blocks bs bytes channels cols depth device dim elements gpu grid "
    "height k layer len length level m n rank rows seq_len size sparsity stage streams threads "
    "tile "
    "width workers ";
const char* const measured_units = " ns us \u00B5s \u03BCs ms s sec usec msec fps w mw hz mhz ghz ";
const char* const measured_shares =
    " acc accuracy cpu gpu load mem memory progress top1 top5 usage util utilization ";
const char* const measured_reals =
    " auc avg diff elapsed err error f1 loss lr max mean median min mse norm precision psnr recall "
    "residual score speedup ssim std stddev t time ";
const char* const measured_counts =
    " checksum count cycles errors failures faults hits iterations iters misses retries sum temp "
    "temperature total ";
const char* const measured_suffixes = " c f h it j m min mj st nd rd th x ";
const char* const calendar_words =
    " am pm mon tue wed thu fri sat sun jan feb mar apr may jun jul aug sep oct nov dec ";

std::string in_lower_case(std::string word) {
  for (char& c : word) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return word;
}

bool is_among(const char* list, const std::string& word) {
  return !word.empty() && std::strstr(list, (' ' + in_lower_case(word) + ' ').c_str()) != nullptr;
}

bool is_repetition_word(const std::string& word) {
  return is_among(step_words, word) || is_among(repetition_words, word);
}

bool is_counter_word(const std::string& word) {
  return is_repetition_word(word) || is_among(item_words, word);
}

bool has_only(const std::string& text, const char* bytes) {
  return text.find_first_not_of(bytes) == std::string::npos;
}

// What a suffix such as K or MiB multiplies by, or 0. It only orders sizes, so K may count as 1024.
double size_factor(const std::string& suffix) {
  const std::string word = in_lower_case(suffix);
  if (word.empty() || is_among(" b byte bytes ", word)) return 1;
  const std::size_t power = std::string("kmgt").find(word[0]);
  if (power == std::string::npos || (word.size() > 1 && !is_among(" b i ib ", word.substr(1))))
    return 0;
  return std::pow(1024, static_cast<double>(power + 1));
}

bool is_unit_word(const std::string& word) {
  return (word.size() > 1 && size_factor(word) > 0) || word == "B" ||
         is_among(measured_units, word) || contains(word, "/s");
}

// A hash, a UUID, a temporary file, or a counter such as frame_12.png.
bool is_passing_name(const std::string& word) {
  const std::size_t digit = word.find_first_of("0123456789");
  if (contains(word, "/tmp/")) return true;
  if (digit == std::string::npos) return is_among(calendar_words, word);
  if (word.size() >= 6 && has_only(in_lower_case(word), "0123456789abcdef-")) return true;
  const std::string stem = word.substr(0, word.substr(0, digit).find_last_not_of("_-#.") + 1);
  return stem.size() > 2 && is_counter_word(stem.substr(stem.rfind('/') + 1));
}

struct raw_word {
  std::string text;
  char next;
};

// A colon between digits is a clock's, and a comma before three of them groups them.
std::vector<raw_word> split_row(const std::string& text) {
  const auto is_digit = [&](std::size_t i) {
    return i < text.size() && text[i] >= '0' && text[i] <= '9';
  };
  std::vector<raw_word> all;
  std::string word;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    const char c = text.c_str()[i];
    const bool groups = c == ',' && is_digit(i + 2) && is_digit(i + 3) && !is_digit(i + 4);
    const bool joins = is_digit(i - 1) && is_digit(i + 1) && (c == ':' || groups);
    if (joins || std::strchr(" \t,;:=|()[]{}<>\"'", c) == nullptr) {
      word += c;
      continue;
    }
    word.erase(word.find_last_not_of('.') + 1);
    if (has_letter_or_digit(word)) all.push_back({word, c});
    word.clear();
  }
  return all;
}

// The 3 of "step 3" or the 3/10 of "epoch 3/10", but not the 3 of "ms per step: 3".
bool is_count(const std::vector<raw_word>& raw, std::size_t i) {
  return i > 0 && has_only(raw[i].text, "0123456789,/#") && is_repetition_word(raw[i - 1].text) &&
         (i < 2 || raw[i - 2].text != "per");
}

// The size of the e3 or e-05 with which a number goes on, or 0.
std::size_t exponent_size(const std::string& rest) {
  if (rest.find_first_of("eE") != 0) return 0;
  const std::size_t digits = rest.find_first_of("+-") == 1 ? 2 : 1;
  const std::size_t count = rest.size() - digits;
  return count > 0 && count < 3 && has_only(rest.substr(digits), "0123456789") ? rest.size() : 0;
}

bool is_usual_percentile(double share) {
  return share <= 100 &&
         (share >= 99 || share == 98 || share == 1 || share == 66 || std::fmod(share, 2.5) == 0);
}

// As people choose them: 0.3, 0.001, 0.75, 0.99, 1.5 or 0.125.
bool is_usual_fraction(double value) {
  const auto is_whole = [](double each) { return std::abs(each - std::round(each)) < 1e-9; };
  const auto has_one_digit = [&](double each) {
    return each > 0 && is_whole(each / std::pow(10, std::floor(std::log10(each))));
  };
  return value < 1 ? is_whole(value * 20) || is_whole(value * 64) || has_one_digit(value) ||
                         (value > 0.97 && has_one_digit(1 - value))
                   : value < 16 && is_whole(value * 4);
}

// Progress also counts as 3/10, but it soon reaches a fraction that could be reduced.
bool is_in_lowest_terms(double above, double below) {
  while (below > 0) {
    const double rest = std::fmod(above, below);
    above = below;
    below = rest;
  }
  return above == 1;
}

bool is_shape(const std::string& word) {
  return word[0] != '0' && contains(word, "x") && word.back() != 'x' &&
         has_only(word, "0123456789x");
}

// As 4:2:0 or 16:9. A clock has two digits after each colon.
bool is_ratio(const std::string& word) {
  if (!has_only(word, "0123456789:")) return false;
  for (std::size_t at = word.find(':'); at != std::string::npos; at = word.find(':', at + 1)) {
    if (std::min(word.find(':', at + 1), word.size()) == at + 2) return true;
  }
  return false;
}

// Every word is one, unless it is a number with at most a sign and a unit, a clock or a counter. So
// are -O2, .png, 1080p, 8bit and 1.2.3.
bool is_name(const std::string& word) {
  const bool is_power = contains(word, "^") && has_only(word, "0123456789^");
  if (is_shape(word) || is_power || is_ratio(word)) return true;
  const std::string bare = word.substr(std::min(word.find_first_not_of("+-.#"), word.size()));
  const std::size_t digits = bare.find_first_not_of("0123456789");
  if (digits == 0) return true;
  if (digits == std::string::npos) return false;
  if (has_only(bare, "0123456789."))
    return std::count(bare.begin(), bare.end(), '.') > 1 && bare.size() - bare.rfind('.') != 4;
  const std::string rest = bare.substr(digits);
  const std::string suffix = rest.substr(0, rest.find_first_of("0123456789/"));
  return std::isalpha(static_cast<unsigned char>(suffix.c_str()[0])) != 0 &&
         !starts_with(bare, "0x") && !contains(rest, ":") && !contains(rest, "/") &&
         exponent_size(rest) == 0 && size_factor(suffix) == 0 && !is_unit_word(suffix) &&
         !is_among(measured_suffixes, suffix) && !is_among(measured_counts, suffix);
}

// Longer runs are rules and bars, and so are the box characters and braille.
std::string operators_of(const std::string& text) {
  const auto size_at = [&](std::size_t i) -> std::size_t {
    if (i >= text.size() || text[i] == '\0') return 0;
    if (std::strchr("+-*/%<>=|&^~!\\", text[i]) != nullptr) return 1;
    if (text.compare(i, 2, "\u00D7") == 0 || text.compare(i, 2, "\u00F7") == 0) return 2;
    const auto second = static_cast<unsigned char>(text.c_str()[i + 1]);
    return text[i] == '\xE2' && second >= 0x86 && second <= 0x8B ? 3 : 0;
  };
  std::string all;
  for (std::size_t start = 0; start < text.size(); ++start) {
    std::size_t end = start;
    while (size_at(end) != 0) end += size_at(end);
    if (end == start) continue;
    std::string run = text.substr(start, end - start);
    const bool is_before_digit = end < text.size() && has_only(text.substr(end, 1), "0123456789.");
    if (is_before_digit && (run.back() == '-' || run.back() == '+')) run.pop_back();
    if (!run.empty() && run.size() <= 3) all += run + ' ';
    start = end;
  }
  return all;
}

struct number_in_row {
  std::string digits;
  std::string suffix;
  bool has_exponent;
  bool is_set_off;
  bool is_in_repetition;  // a counter comes before it in its row
  char next;
};

void add_number(std::vector<row_word>& all, const number_in_row& found, const std::string& before) {
  const std::string& number = found.digits;
  const std::string& suffix = found.suffix;
  const bool is_called_size = is_among(size_words, before);
  const double value = std::strtod(replaced(number, ",", "").c_str(), nullptr);
  const bool is_first = std::none_of(all.begin(), all.end(), [](const row_word& each) {
    return each.what == row_word::kind::name || each.what == row_word::kind::number;
  });
  const bool is_exact = (!contains(number, ".") && !found.has_exponent) || is_called_size ||
                        (is_first && suffix.size() > 1 && number != "0.0");
  const bool may_be_chosen = !found.is_in_repetition && !is_among(measured_reals, before) &&
                             !is_among(measured_shares, before);
  if (suffix == "%" || suffix == "th") {
    // A progress bar starts at once after its share.
    const bool is_progress = found.next == '|' || found.next == ']';
    all.push_back({row_word::kind::share, number + suffix, value, false, found.is_set_off,
                   !is_progress && !is_among(measured_shares, before) && is_usual_percentile(value),
                   false, -1});
  } else if (suffix.size() > 1 && suffix.size() < 6 && suffix[0] == '/' &&
             has_only(number + suffix.substr(1), "0123456789")) {
    const double below = std::strtod(suffix.c_str() + 1, nullptr);
    all.push_back({row_word::kind::real, number + suffix, value / std::max(1.0, below),
                   is_called_size, found.is_set_off,
                   may_be_chosen && found.next != ']' && is_in_lowest_terms(value, below), false,
                   -1});
  } else if (size_factor(suffix) != 0 && (is_exact || suffix.empty())) {
    all.push_back({is_exact ? row_word::kind::number : row_word::kind::real, number + suffix,
                   value * size_factor(suffix), is_called_size, found.is_set_off,
                   is_exact || !contains(number, ".") || value == std::floor(value) ||
                       (may_be_chosen && is_usual_fraction(value)),
                   false, -1});
  }
}

// As the 128 of M=128 is.
bool is_a_dimension(const std::vector<raw_word>& raw, std::size_t i) {
  if (i == 0) return false;
  const raw_word& word = raw[i - 1];
  return word.text.size() == 1 && word.next == '=' && !is_among(measured_reals, word.text) &&
         (std::isupper(static_cast<unsigned char>(word.text[0])) != 0 ||
          is_among(size_words, word.text));
}

bool sets_off(char next) {
  return next != '\0' && std::strchr(":])", next) != nullptr;
}

// The number of the line's step, or -1.
double step_among(const std::vector<raw_word>& raw) {
  double step = -1;
  for (std::size_t i = 1; i < raw.size(); ++i) {
    if (is_count(raw, i) && is_among(step_words, raw[i - 1].text))
      step = std::strtod(replaced(raw[i].text, ",", "").c_str(), nullptr);
  }
  return step;
}

}  // namespace

std::vector<row_word> words_of_row(const std::string& text) {
  const std::vector<raw_word> raw = split_row(text);
  std::vector<row_word> all;
  bool is_in_repetition = false;
  for (std::size_t i = 0; i < raw.size(); ++i) {
    const std::string& word = raw[i].text;
    const std::string before = i > 0 ? raw[i - 1].text : "";
    const bool is_dimension = is_a_dimension(raw, i);
    if (is_name(word)) {
      if (is_shape(word) || !is_passing_name(word))
        all.push_back({row_word::kind::name, word, 0, false, false, true, false, -1});
      continue;
    }
    std::string number = word.substr(0, word.find_first_not_of("0123456789.,"));
    const std::size_t exponent = number.empty() ? 0 : exponent_size(word.substr(number.size()));
    number += word.substr(number.size(), exponent);
    std::string suffix = word.substr(number.size());
    const bool is_set_off = sets_off(raw[i].next);
    const std::string next = i + 1 < raw.size() && raw[i + 1].next != '=' ? raw[i + 1].text : "";
    if (suffix.empty() && is_unit_word(next)) suffix = raw[++i].text;
    is_in_repetition = is_in_repetition || is_counter_word(before);
    if (number.empty() || is_counter_word(before) || before == "of" || next == "of") continue;
    const std::size_t known = all.size();
    add_number(all, {number, suffix, exponent > 0, is_set_off, is_in_repetition, raw[i].next},
               before);
    if (all.size() > known)
      all.back().is_dimension = is_dimension && all.back().what == row_word::kind::number;
  }
  const double step = step_among(raw);
  for (row_word& each : all) each.step = step;
  return all;
}

std::string repetition_of(const std::string& text) {
  if (contains(text, "%|")) return text;  // a progress bar
  const std::vector<raw_word> raw = split_row(text);
  std::string counts;
  for (std::size_t i = 0; i < raw.size(); ++i) {
    if (is_count(raw, i)) counts += raw[i].text + ' ';
  }
  return counts;
}

row_marks marks_of_row(const std::string& text) {
  const std::vector<raw_word> raw = split_row(text);
  row_marks made = {};
  for (std::size_t i = 0; i < raw.size(); ++i) {
    const std::string& word = raw[i].text;
    if (word.find_first_of("0123456789") == std::string::npos) continue;
    const std::string before = i > 0 ? raw[i - 1].text : "";
    const std::string next = i + 1 < raw.size() ? raw[i + 1].text : "";
    const std::size_t sign = word.find_first_of("+-") == 0 ? 1 : 0;
    const std::size_t digits = word.size() - sign - (word.back() == 'x' ? 1 : 0);
    const bool is_whole = has_only(word.substr(sign, digits), "0123456789");
    const bool is_set_off = raw[i].next == ':' || raw[i].next == ')';
    const bool numbers_item =
        is_whole && digits == word.size() &&
        (raw[i].next == ']' ||
         (i == 0 && (is_set_off || std::strtod(word.c_str(), nullptr) <= 32)));
    const bool is_progress = !is_whole && has_only(word, "0123456789/%#");
    if (numbers_item || is_progress || next == "of" || is_counter_word(before) ||
        (is_name(word) && is_passing_name(word))) {
      made.counters += word + ' ';
    } else if (is_whole && digits <= 3 && !is_unit_word(next) &&
               !is_among(measured_counts, before) && !is_among(measured_counts, next) &&
               !is_among(measured_reals, before) && !is_among(measured_shares, before) &&
               !is_among(measured_units, before) && !is_among(calendar_words, before)) {
      made.doubtful += word + ' ';
    }
  }
  made.doubtful += operators_of(text);
  return made;
}

}  // namespace sdk
}  // namespace gpusweep
