#include "experiment/subjects/program/printed_unit.hpp"

#include <fmt/format.h>
#include <cmath>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace gpusweep {
namespace {

// Whether the pattern has just this word after its group, and so matches no other unit.
bool is_spelt_out(const std::string& pattern, const std::string& word) {
  std::string tight = pattern;
  for (const char* blank : {"\\s", "\\t", " ", "*", "+"}) tight = replace_all(tight, blank, "");
  tight = replace_all(replace_all(tight, ")?", ")"), "\\/", "/");
  for (const char* bracket : {"\\[", "\\]", "\\(", "\\)"}) tight = replace_all(tight, bracket, "");
  for (const char* sign : {"\u00B1", "\\/-", "\\-", "/"}) {
    for (const char* spread : {"[0-9.]", "[\\d.]", "\\S", "\\d"})
      tight = replace_all(std::move(tight), fmt::format("{}{}", sign, spread), "");
  }
  const std::string bare =
      replace_all(replace_all(word.substr(0, word.find(' ')), "(", ""), ")", "");
  const std::size_t at = tight.find(')' + bare);
  return at != std::string::npos && tight.find_first_of("?|", at) != at + 1 + bare.size();
}

// The 1000 of "k" in 1.2k, where the unit itself isn't printed.
std::optional<double> multiplier_of(const std::string& word) {
  const bool is_prefix =
      word.find_first_of("kKMGT") == 0 && (word.size() == 1 || word.substr(1) == "i");
  return is_prefix ? unit_factor(word + "B", "B") : std::nullopt;
}

// Also where only its user knows the rest, as in Mpixel/s.
double prefix_of(const std::string& unit) {
  if (unit.size() < 2) return multiplier_of(unit).value_or(1);
  const double known = split_unit(unit).factor;
  return known != 1 ? known : unit_factor(unit, unit.substr(1)).value_or(1);
}

// Time, data, work, power or energy, as opposed to things that are counted.
bool is_physical(const std::string& unit) {
  static const std::set<std::string> bases{"us",     "B",    "bit", "B/s", "bit/s",
                                           "FLOP/s", "OP/s", "Hz",  "W",   "J"};
  return bases.contains(split_unit(unit).base);
}

// Each has several readings, or a factor that isn't known.
bool is_doubtful(const std::string& word) {
  static const std::set<std::string> all{"m",  "d",     "hr", "hrs", "day", "days", "ps",
                                         "?s", "(min)", "b",  "kb",  "mb",  "gb",   "tb"};
  // As in Sekunden, microsecondes and millions.
  constexpr std::array stems{"sekund", "second", "segund", "minut", "stunde", "milli", "nanos"};
  const auto is_in_it = [&](const char* stem) {
    return word.find('/') == std::string::npos && lower(word).find(stem) != std::string::npos;
  };
  return (all.contains(lower(word)) || std::ranges::any_of(stems, is_in_it)) && !is_physical(word);
}

bool looks_like_unit(const std::string& word) {
  return is_physical(word) || is_doubtful(word) || direction_of(word) != direction::neither;
}

// What programs often print after a figure, and is no measure of time, data or work.
bool is_known_as_no_unit(const std::string& word) {
  constexpr std::string_view all =
      " after all and approx at average avg batch batches best call calls case clock cold count "
      "cpu "
      "device done each elapsed element elements error errors fail failed file files finished for "
      "frame frames from gpu host image images in is item items iter iteration iterations iters "
      "kernel latency loop loops max mean median of ok on or over overall pass passed process "
      "query "
      "queries real request requests row rows run runs sample samples spent std stddev step steps "
      "success sys system taken test tests thread threads time times to token tokens total used "
      "user using vs wall warm warmup when while with worst x ";
  return word.find('_') != std::string::npos ||
         all.find(' ' + lower(word) + ' ') != std::string_view::npos;
}

// As the ms of "time \(ms\): ([0-9.]+)", after which no further unit is printed.
bool is_word_of_pattern(const own_program::printed_metric& metric, const std::string& word) {
  std::string words = ' ' + metric.pattern + ' ';
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (words[i] == '\\') words[i + 1] = ' ';
    const bool is_ascii = static_cast<unsigned char>(words[i]) < 0x80;
    if (is_ascii && !is_plain(words.substr(i, 1), "/")) words[i] = ' ';
  }
  return words.find(' ' + word + ' ') != std::string::npos;
}

// Such as "items" or "tok", which the program and its user may call differently.
bool is_plain_thing(const std::string& word) {
  return !is_physical(word) && !is_doubtful(word) && word.find_first_of("kKMGT") != 0;
}

// With a slash, also for fps or kHz.
std::string as_quotient(const std::string& unit) {
  std::string text = replace_all(unit, " per ", "/");
  if (text.find('/') != std::string::npos || direction_of(text) != direction::higher) return text;
  if (split_unit(text).base == "Hz") return text.substr(0, text.size() - 2) + "/s";
  return is_physical(text) || lower(text).ends_with("bps") || text.ends_with('m') ? text
                                                                                  : text + "/s";
}

std::optional<double> factor_between_things(const std::string& word, const std::string& unit) {
  if (const auto direct = unit_factor(word, unit)) return direct;
  if (word.size() > 3 && lower(word) == lower(unit)) return 1;
  if (const auto plural = unit_factor(word + 's', unit); plural && word.size() > 2) return plural;
  return is_plain_thing(word) && is_plain_thing(unit) ? std::optional(1.0) : std::nullopt;
}

// Also from ms/iter to ms or to us/iter, and from G/s to Mitems/s.
std::optional<double> factor_between(const std::string& word, const std::string& unit) {
  if (const auto direct = unit_factor(word, unit)) return direct;
  const std::vector<std::string> given = split(as_quotient(word), '/');
  const std::vector<std::string> wanted = split(as_quotient(unit), '/');
  if (given.size() > 2 || wanted.size() > 2) return std::nullopt;
  const bool is_rate = given.size() == 2 && unit_factor(given[1], "us");
  if (given.size() == 1 || wanted.size() == 1)
    return is_rate ? std::nullopt : unit_factor(given[0], wanted[0]);
  const std::optional<double> below = factor_between_things(given[1], wanted[1]);
  if (!below) return std::nullopt;
  if (is_rate && (given[0].empty() || multiplier_of(given[0])))
    return multiplier_of(given[0]).value_or(1) / prefix_of(wanted[0] + "/s") / *below;
  const std::optional<double> above = factor_between_things(given[0], wanted[0]);
  return above ? std::optional(*above / *below) : std::nullopt;
}

[[noreturn]] void refuse_unknown_size(const std::string& word) {
  throw input_error(fmt::format("the unit {}, whose size isn't known; give the metric a `unit`",
                                json_quote(word)));
}

// Without a unit to convert to, figures are comparable only in the plain one of their kind.
double plain_factor(const std::string& word) {
  if (is_physical(word)) return split_unit(word).factor;
  const std::vector<std::string> halves = split(word, '/');
  const std::string& above = halves.front();
  const bool may_have_prefix = halves.size() > 1 && above.find_first_of("kKMG") == 0 &&
                               !is_physical(above) && !multiplier_of(above);
  if (is_doubtful(above) || may_have_prefix) refuse_unknown_size(word);
  if (halves.size() == 1) return 1;
  return multiplier_of(above).value_or(split_unit(above).factor) /
         unit_factor(halves[1], "s").value_or(1);
}

void check_direction(const own_program::printed_metric& metric, direction better,
                     const std::string& word) {
  const direction shown = direction_of(word);
  if (shown == direction::neither || shown == better || better == direction::neither) return;
  if (metric.unit.empty()) {
    throw input_error(fmt::format(
        "the unit {}, of which {} is usually better; give the metric `better`, or a `unit`",
        json_quote(word), shown == direction::higher ? "more" : "less"));
  }
  // A progress bar turns it/s into s/it when it is slow.
  if (better == direction::higher && word.find('/') != std::string::npos)
    throw input_error(
        fmt::format("the unit {}, which is no rate; give the metric a `unit`", json_quote(word)));
}

double factor_without_unit(const own_program::printed_metric& metric, direction better,
                           const std::string& word, unit_place place, bool is_fixed) {
  if (metric.unit.empty() || !is_fixed) check_direction(metric, better, word);
  if (is_fixed) return 1;
  if (place == unit_place::named && !looks_like_unit(word) && !is_known_as_no_unit(word))
    refuse_unknown_size(word);
  for (const char* time : {"ns", "us", "\u00B5s", "\u03BCs", "ms", "s"}) {
    if (is_spelt_out(metric.pattern, time)) return factor_between(word, time).value_or(1);
  }
  return plain_factor(word);
}

[[noreturn]] void refuse_unit(const own_program::printed_metric& metric, const std::string& word,
                              unit_place place) {
  throw input_error(fmt::format(
      "the unit {}, which can't be converted to {}{}", json_quote(word), json_quote(metric.unit),
      place == unit_place::named
          ? ""
          : "; if it means the same, or is no unit, spell it out in the pattern"));
}

// After a time or a size, a word that isn't known may be a unit in any language.
bool may_be_unit(const own_program::printed_metric& metric, const std::string& word,
                 unit_place place) {
  if (place == unit_place::named || looks_like_unit(word)) return true;
  if (place == unit_place::attached && is_physical(metric.unit)) return true;
  const auto is_quotient = [](const std::string& each) {
    return each.find('/', 1) != std::string::npos;
  };
  return place != unit_place::naming && !is_known_as_no_unit(word) &&
         (is_physical(metric.unit) || (is_quotient(metric.unit) && is_quotient(word))) &&
         !is_word_of_pattern(metric, metric.unit);
}

}  // namespace

std::optional<std::string> later_unit(const own_program::printed_metric& metric,
                                      const std::string& first, const std::string& later_words) {
  const bool has_no_unit = metric.unit.empty() || metric.unit == "count";
  const auto converts = [&](const std::string& word) {
    return has_no_unit ? is_physical(word) : factor_between(word, metric.unit).has_value();
  };
  if (looks_like_unit(first) || multiplier_of(first.substr(0, first.find(' '))) ||
      (!first.empty() && converts(first)))
    return std::nullopt;
  const bool follows_number = later_words.starts_with("0 ");
  bool is_sure = !follows_number;
  for (const std::string& word : split(later_words, ' ')) {
    // These are more often a minimum or a size.
    const bool may_be_name = lower(word) == "min" || word == "S" || word == "H";
    const bool is_foreign = word.size() > 4 && is_doubtful(word);
    if (word.empty() || may_be_name || !(converts(word) || is_foreign)) {
      is_sure = is_sure && is_known_as_no_unit(word);
      continue;
    }
    const bool is_spelt = is_word_of_pattern(metric, word);
    if (is_spelt && (has_no_unit || follows_number || is_foreign)) break;
    if (is_sure || is_spelt) return word;
    if (has_no_unit || factor_between(word, metric.unit) == 1.0 ||
        is_word_of_pattern(metric, metric.unit))
      break;
    throw input_error(fmt::format(
        "the unit {} later in the line, which may be the figure's; if it is, take it with "
        "(?<unit>...), and otherwise write its own number and it in the pattern",
        json_quote(word)));
  }
  return std::nullopt;
}

double printed_factor(const own_program::printed_metric& metric, direction better,
                      const std::string& printed, unit_place place) {
  const double declared = unit_factor(metric.unit, "us").value_or(1);
  if (printed.empty()) return declared;
  const bool is_fixed = place != unit_place::named && is_spelt_out(metric.pattern, printed);
  const bool has_no_unit = metric.unit.empty() || metric.unit == "count";
  const std::string word =
      printed.starts_with("per ") ? '/' + printed.substr(4) : replace_all(printed, " per ", "/");
  // As in 1.2 M items/s.
  if (const std::size_t blank = word.find(' ');
      blank != std::string::npos && multiplier_of(word.substr(0, blank))) {
    const std::string rest = word.substr(blank + 1);
    const auto whole = unit_factor(word.substr(0, blank) + rest, metric.unit);
    if (is_fixed) return has_no_unit ? 1 : whole.value_or(declared);
    if (whole) return *whole;
    return multiplier_of(word.substr(0, blank)).value_or(1) *
           printed_factor(metric, better, rest, place);
  }
  if (const auto multiplier = multiplier_of(word);
      multiplier && !is_fixed && (place < unit_place::apart || metric.unit.ends_with('B')))
    return *multiplier / (unit_factor(metric.unit, "us") ? 1 / declared : prefix_of(metric.unit));
  if (has_no_unit) return factor_without_unit(metric, better, word, place, is_fixed);
  if (const std::optional<double> factor = factor_between(word, metric.unit)) {
    // A program may write kB for KiB, and a pattern that spells it out knows better.
    return is_fixed && std::abs(*factor - 1) < 0.1 ? declared : *factor * declared;
  }
  if (is_fixed || !may_be_unit(metric, word, place)) return declared;
  refuse_unit(metric, word, place);
}

}  // namespace gpusweep
