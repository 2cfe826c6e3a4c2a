#include "program_spec/row_names.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <set>
#include <stdexcept>

#include "program_spec/row_words.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const std::size_t most_consecutive_sizes = 32;

using worded_row = std::vector<row_word>;

const char* const remedy =
    "; put what names a row in (?<part>...), or write `parts: false` if they are samples of one "
    "figure";

std::size_t count_distinct(const std::vector<std::string>& texts) {
  return std::set<std::string>(texts.begin(), texts.end()).size();
}

// As people choose sizes: 4096, 1920 or 50000.
bool is_round(double size) {
  auto rest = static_cast<unsigned long long>(std::min(size, 1e19));
  for (const unsigned factor : {2U, 5U}) {
    while (rest > 0 && rest % factor == 0) rest /= factor;
  }
  return rest <= 27;
}

bool is_evenly_spaced(const std::vector<double>& values) {
  const auto breaks = [&](double a, double b) { return b - a != values[1] - values[0]; };
  return values.size() > 3 &&
         std::adjacent_find(values.begin(), values.end(), breaks) == values.end();
}

// A real or a share stays only in a column that varies, and in which every value looks chosen.
void drop_measurements(std::vector<worded_row>& rows) {
  std::map<std::size_t, std::set<double>> values;
  std::set<std::size_t> measured;
  for (const worded_row& row : rows) {
    std::size_t column = 0;
    for (const row_word& word : row) {
      if (word.what == row_word::kind::name) continue;
      if (!word.looks_chosen) measured.insert(column);
      std::set<double>& seen = values[column++];
      if (seen.size() < 2) seen.insert(word.value);
    }
  }
  for (worded_row& row : rows) {
    worded_row kept;
    std::size_t column = 0;
    for (row_word& word : row) {
      const bool is_name = word.what == row_word::kind::name;
      const bool stays = is_name || word.what == row_word::kind::number ||
                         (measured.count(column) == 0 && values[column].size() > 1);
      if (!is_name) ++column;
      if (stays) kept.push_back(std::move(word));
    }
    row = std::move(kept);
  }
}

// Whether one column of numbers holds sizes. They are given once each, in the order of printing.
bool are_sizes(const row_word& first, const std::vector<double>& values, bool starts_row) {
  if (first.is_called_size) return true;
  const double least = *std::min_element(values.begin(), values.end());
  const double most = *std::max_element(values.begin(), values.end());
  const bool is_rising = std::is_sorted(values.begin(), values.end());
  // Percentiles, unless they are the even steps of progress.
  if (first.what == row_word::kind::share)
    return is_rising && most >= 50 && !is_evenly_spaced(values);
  const bool is_ordered = is_rising || std::is_sorted(values.rbegin(), values.rend());
  // Only fractions that look chosen are left by now.
  if (std::any_of(values.begin(), values.end(),
                  [](double each) { return each != std::floor(each); }))
    return is_ordered || (starts_row && !first.is_set_off && most >= 2 * least);
  if (most - least + 1 == static_cast<double>(values.size())) {
    return first.what == row_word::kind::number && is_rising && most <= most_consecutive_sizes &&
           (!starts_row || (least == 1 && !first.is_set_off));
  }
  if (first.what == row_word::kind::real && is_rising && least >= 16 && is_evenly_spaced(values))
    return true;
  // A measurement of four digits is seldom round by chance.
  if (most < 2 * least) return least >= 1000 && std::all_of(values.begin(), values.end(), is_round);
  const auto is_close = [](double a, double b) { return b < 1.9 * a; };
  const bool doubles = values.size() > 2 &&
                       std::adjacent_find(values.begin(), values.end(), is_close) == values.end();
  return doubles || (starts_row && !first.is_set_off) ||
         (std::all_of(values.begin(), values.end(), is_round) && (is_ordered || least >= 16));
}

// As a log's "consumed samples" does, which grows by the same amount with each step.
bool is_running_total(const std::vector<worded_row>& rows, const std::vector<std::size_t>& alike,
                      std::size_t column) {
  std::set<std::pair<double, double>> points;
  for (const std::size_t i : alike) points.emplace(rows[i][column].step, rows[i][column].value);
  if (rows[alike.front()][column].is_called_size || points.begin()->first < 0) return false;
  if (points.size() == 2) points.emplace(0, 0);
  const double steps = points.rbegin()->first - points.begin()->first;
  const double growth = points.rbegin()->second - points.begin()->second;
  return steps > 0 && growth > 0 &&
         std::all_of(points.begin(), points.end(), [&](const std::pair<double, double>& each) {
           return (each.second - points.begin()->second) * steps ==
                  (each.first - points.begin()->first) * growth;
         });
}

bool holds_sizes(const std::vector<worded_row>& rows, const std::vector<std::size_t>& alike,
                 std::size_t column) {
  const row_word& first = rows[alike.front()][column];
  if (first.what == row_word::kind::name) return false;
  std::set<double> seen;
  std::vector<double> values;
  for (const std::size_t i : alike) {
    if (seen.insert(rows[i][column].value).second) values.push_back(rows[i][column].value);
  }
  return values.size() > 1 && are_sizes(first, values, column == 0) &&
         !is_running_total(rows, alike, column);
}

// Adds the sizes to the names of rows that have the same words. So that a new row renames few
// others, a row gets a size only if it needs it, and a shape is taken whole.
void add_sizes(const std::vector<worded_row>& rows, const std::vector<std::size_t>& alike,
               std::vector<std::vector<std::string>>& sizes) {
  const worded_row& first = rows[alike.front()];
  std::vector<bool> is_size(first.size());
  bool has_shape = false;
  for (std::size_t column = 0; column < first.size(); ++column) {
    is_size[column] = holds_sizes(rows, alike, column);
    has_shape = has_shape || (is_size[column] && first[column].is_dimension);
  }
  for (std::size_t column = 0; column < first.size(); ++column) {
    const bool is_in_shape = has_shape && first[column].is_dimension;
    if (!is_size[column] && !is_in_shape) continue;
    std::map<std::vector<std::string>, std::set<std::string>> texts;
    for (const std::size_t i : alike) texts[sizes[i]].insert(rows[i][column].text);
    for (const std::size_t i : alike) {
      if (is_in_shape || texts.at(sizes[i]).size() > 1) sizes[i].push_back(rows[i][column].text);
    }
  }
}

using row_shape = std::vector<std::string>;  // the words, with an empty one for each number

template <typename Test>
std::string words_where(const row_shape& shape, Test is_wanted) {
  std::vector<std::string> words;
  for (const std::string& each : shape) {
    if (!each.empty() && is_wanted(each)) words.push_back(each);
  }
  return joined(words, " ");
}

std::vector<std::string> names_from(const std::vector<printed_row>& printed,
                                    std::string printed_row::* side) {
  std::vector<worded_row> rows;
  std::map<row_shape, std::vector<std::size_t>> by_words;
  rows.reserve(printed.size());
  for (const printed_row& each : printed) rows.push_back(words_of_row(each.*side));
  drop_measurements(rows);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::vector<std::string> shape;
    for (const row_word& word : rows[i])
      shape.push_back(word.what == row_word::kind::name ? word.text : "");
    by_words[shape].push_back(i);
  }
  std::map<std::string, std::size_t> shapes_with;
  std::vector<std::vector<std::string>> sizes(rows.size());
  for (const auto& each : by_words) {
    for (const std::string& word : std::set<std::string>(each.first.begin(), each.first.end()))
      ++shapes_with[word];
    add_sizes(rows, each.second, sizes);
  }
  const auto is_own = [&](const std::string& word) { return shapes_with[word] < by_words.size(); };
  const auto is_any = [](const std::string& /*word*/) { return true; };
  // "host to device" and "device to host" have no word of their own.
  std::map<std::string, std::set<std::string>> wordings;
  for (const auto& each : by_words)
    wordings[words_where(each.first, is_own)].insert(words_where(each.first, is_any));
  std::vector<std::string> names(rows.size());
  for (const auto& each : by_words) {
    std::string own = words_where(each.first, is_own);
    if (wordings[own].size() > 1) own = words_where(each.first, is_any);
    for (const std::size_t i : each.second) names[i] = trimmed(own + ' ' + joined(sizes[i], " "));
  }
  return names;
}

}  // namespace

std::vector<std::string> name_lines(const std::vector<std::string>& lines) {
  std::vector<printed_row> rows;
  rows.reserve(lines.size());
  for (const std::string& each : lines) rows.push_back({each, ""});
  return names_from(rows, &printed_row::before);
}

std::vector<std::string> name_rows(const std::vector<printed_row>& rows) {
  std::vector<std::string> names = names_from(rows, &printed_row::before);
  if (count_distinct(names) > 1) return names;
  // After a figure, a word that only some rows have is a remark, such as "best so far".
  names = names_from(rows, &printed_row::after);
  if (count_distinct(names) > 1 && std::count(names.begin(), names.end(), "") == 0) return names;
  return std::vector<std::string>(rows.size());
}

void take_if_finer(std::vector<std::string>& names, std::vector<std::string> longer) {
  const std::size_t count = count_distinct(longer);
  if (count <= count_distinct(names)) return;
  if (count > most_table_rows) refuse_as_too_many();
  names = std::move(longer);
}

void tell_rows_apart(const std::vector<printed_row>& rows, std::vector<std::string>& names) {
  std::map<std::string, std::vector<std::size_t>> pools;
  for (std::size_t i = 0; i < rows.size(); ++i) pools[names[i]].push_back(i);
  std::vector<std::string> longer = names;
  for (const auto& pool : pools) {
    if (pool.second.size() < 2) continue;
    std::vector<printed_row> pooled;
    pooled.reserve(pool.second.size());
    for (const std::size_t i : pool.second) pooled.push_back(rows[i]);
    const std::vector<std::string> own = name_rows(pooled);
    for (std::size_t i = 0; i < own.size(); ++i)
      longer[pool.second[i]] = trimmed(pool.first + ' ' + own[i]);
  }
  take_if_finer(names, std::move(longer));
}

void refuse_as_too_many() {
  throw std::invalid_argument("figures in or under more than " + std::to_string(most_table_rows) +
                              " different lines, which may be rows of a table or a log" + remedy);
}

void refuse_as_doubtful(const std::string& one, const std::string& other) {
  const auto quoted = [](const std::string& text) {
    return '"' + trimmed(text).substr(0, 80) + '"';
  };
  throw std::invalid_argument("figures after " + quoted(one) + " and after " + quoted(other) +
                              ", which may be rows of a table or repetitions" + remedy);
}

void refuse_doubtful_rows(const std::vector<printed_row>& rows,
                          const std::vector<std::string>& names,
                          const std::vector<std::size_t>& checked) {
  // Rows that a counter tells apart are repetitions, whatever else they hold.
  std::map<std::pair<std::string, std::string>, std::map<std::string, std::size_t>> labels;
  for (const std::size_t i : checked) {
    const row_marks marks = marks_of_row(rows[i].before);
    labels[std::make_pair(names[i], marks.counters)].emplace(marks.doubtful, i);
  }
  for (const auto& pool : labels) {
    if (pool.second.size() < 2 || pool.second.size() > most_doubtful_labels) continue;
    std::set<std::size_t> found;
    std::set<double> numbers;
    for (const auto& each : pool.second) {
      found.insert(each.second);
      numbers.insert(std::strtod(each.first.c_str(), nullptr));
    }
    // A counter that has gone on beyond the numbers of items.
    if (*numbers.begin() > most_consecutive_sizes && numbers.size() == found.size() &&
        *numbers.rbegin() - *numbers.begin() + 1 == static_cast<double>(found.size()))
      continue;
    refuse_as_doubtful(rows[*found.begin()].before, rows[*++found.begin()].before);
  }
}

}  // namespace sdk
}  // namespace gpusweep
