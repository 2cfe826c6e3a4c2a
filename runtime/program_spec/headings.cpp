#include "program_spec/headings.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <set>

#include "program_spec/line_kinds.hpp"
#include "program_spec/row_words.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const std::size_t most_different_lines = 50 * most_table_rows;
const std::size_t most_words_of_bare_heading = 8;

// Without the words that hold a digit. It is quick, since the program is still running.
std::string form_of(const std::string& line) {
  std::string form;
  for (std::size_t start = 0; start < line.size();) {
    const std::size_t end = std::min(line.find_first_of(" \t=:", start), line.size());
    if (line.find_first_of("0123456789", start) >= end) form.append(line, start, end - start);
    form += ' ';
    start = end + 1;
  }
  return form;
}

std::string wording_of(const std::string& line) {
  std::vector<std::string> words;
  for (const row_word& each : words_of_row(line)) {
    if (each.what == row_word::kind::name) words.push_back(each.text);
  }
  return words.empty() ? symbol_of(line) : joined(words, " ");
}

// Of a message, whose other numbers tell how far the program has come.
std::string subject_of(const std::string& line) {
  std::string words;
  for (const row_word& each : words_of_row(line)) {
    if (each.what == row_word::kind::name || each.is_called_size) words += each.text + ' ';
  }
  return words;
}

std::string first_word(const std::string& line) {
  const std::vector<row_word> words = words_of_row(line);
  return words.empty() || words.front().what != row_word::kind::name ? "" : words.front().text;
}

// The == of "== blur ==", or the colon of "blur:".
std::string decoration_of(const std::string& line) {
  const std::string text = trimmed(line);
  const std::string start =
      text.substr(0, std::min<std::size_t>(1, text.find_first_not_of("=-#*[<>")));
  return start + (text.back() == ':' ? ":" : "");
}

bool all_share(const std::vector<std::string>& lines, std::string (*mark_of)(const std::string&)) {
  const std::string mark = mark_of(lines.front());
  return !mark.empty() && std::all_of(lines.begin(), lines.end(), [&](const std::string& each) {
    return mark_of(each) == mark;
  });
}

// As "== blur ==" and "# blur" are, which no log's message looks like.
bool are_ruled(const std::vector<std::string>& lines) {
  return all_share(lines, decoration_of) && decoration_of(lines.front()).find_first_of("=-#*") == 0;
}

// A log's messages come unevenly, or also follow the last figure, as "done" does. `uses` counts how
// often each label was printed.
bool are_plainly_headings(const std::vector<std::string>& lines, const std::string& last,
                          const std::map<std::string, std::size_t>& uses,
                          const std::vector<std::string>& trailer) {
  if (uses.size() < 2 || std::find(trailer.begin(), trailer.end(), last) != trailer.end())
    return false;
  if (are_ruled(lines)) return true;
  for (const auto& each : uses) {
    if (each.second != uses.begin()->second) return false;
  }
  if (all_share(lines, first_word) || all_share(lines, decoration_of)) return true;
  for (const std::string& each : trailer) {
    if (wording_of(each) == wording_of(last) || first_word(each) == first_word(last)) return false;
  }
  return std::all_of(lines.begin(), lines.end(), [](const std::string& each) {
    return words_of_row(each).size() <= most_words_of_bare_heading && trimmed(each).back() != '.';
  });
}

}  // namespace

void headings::add_section(const std::vector<std::string>& lines) {
  section made = {{}, {}, false};
  for (const std::string& line : lines) {
    if (has_too_many_lines_ || is_complaint(line)) continue;
    const auto known = ids_.find(line);
    if (known != ids_.end()) {
      made.lines.push_back(known->second);
      continue;
    }
    // If the numbers are sizes, those that are kept make too many rows already.
    std::vector<line_id>& alike = by_form_[form_of(line)];
    if (alike.size() > 2 * most_table_rows) {
      made.is_counted = true;
    } else {
      alike.push_back(ids_[line] = lines_.size());
      lines_.push_back(line);
      has_too_many_lines_ = lines_.size() > most_different_lines;
    }
    made.lines.push_back(alike.back());
  }
  if (!made.lines.empty()) sections_.push_back(std::move(made));
}

void headings::add_figure(std::size_t row) {
  if (!sections_.empty()) sections_.back().rows.push_back(row);
}

// The sections' last wanted lines, then those before them, and so on.
template <typename Test>
std::vector<headings::column> headings::columns_of(Test is_wanted) const {
  std::vector<column> all;
  for (std::size_t i = 0; i < sections_.size(); ++i) {
    std::size_t distance = 0;
    for (auto line = sections_[i].lines.rbegin(); line != sections_[i].lines.rend(); ++line) {
      if (!is_wanted(*line)) continue;
      if (distance == all.size()) all.emplace_back();
      all[distance++][i] = *line;
    }
  }
  return all;
}

// A section without a line of the column lies under that of the one before.
template <typename Visit>
void headings::for_each_figure(const column& above, Visit visit) const {
  for (auto line = above.begin(); line != above.end(); ++line) {
    const std::size_t end =
        std::next(line) != above.end() ? std::next(line)->first : sections_.size();
    for (std::size_t i = line->first; i < end; ++i) {
      for (const std::size_t row : sections_[i].rows) visit(row, line->second, i);
    }
  }
}

std::map<headings::line_id, std::string> headings::labels_of(const column& lines) const {
  std::map<line_id, std::string> labels;
  std::vector<line_id> order;
  std::vector<std::string> texts;
  for (const auto& each : lines) {
    if (!labels.emplace(each.second, "").second) continue;
    order.push_back(each.second);
    texts.push_back(lines_[each.second]);
  }
  const std::vector<std::string> names = name_lines(texts);
  for (std::size_t i = 0; i < order.size(); ++i) labels[order[i]] = names[i] + symbol_of(texts[i]);
  return labels;
}

void headings::name(std::vector<std::string>& names,
                    const std::vector<std::string>& trailer) const {
  if (has_too_many_lines_) refuse_as_too_many();
  for (const column& above :
       columns_of([&](line_id id) { return has_letter_or_digit(lines_[id]); })) {
    if (above.begin()->first != 0) break;
    const std::map<line_id, std::string> labels = labels_of(above);
    std::vector<std::string> texts;
    std::map<std::string, std::size_t> uses;
    texts.reserve(labels.size());
    for (const auto& each : labels) texts.push_back(lines_[each.first]);
    for (const auto& each : above) ++uses[labels.at(each.second)];
    if (!are_plainly_headings(texts, lines_[above.rbegin()->second], uses, trailer)) continue;
    std::vector<std::string> longer = names;
    for_each_figure(above, [&](std::size_t row, line_id line, std::size_t /*section*/) {
      longer[row] = trimmed(labels.at(line) + ' ' + names[row]);
    });
    take_if_finer(names, std::move(longer));
  }
}

// Those that follow every figure or group of figures, and don't precede the first, head nothing.
std::vector<bool> headings::closing_lines(const std::vector<std::string>& trailer) const {
  std::vector<std::string> wordings;
  std::transform(lines_.begin(), lines_.end(), std::back_inserter(wordings), wording_of);
  std::vector<bool> closes(lines_.size());
  for (const std::string& last : trailer) {
    const std::string wording = wording_of(last);
    const auto has_it = [&](const section& each) {
      return std::any_of(each.lines.begin(), each.lines.end(),
                         [&](line_id id) { return wordings[id] == wording; });
    };
    if (has_it(sections_.front()) || !std::all_of(sections_.begin() + 1, sections_.end(), has_it))
      continue;
    for (line_id id = 0; id < lines_.size(); ++id)
      closes[id] = closes[id] || wordings[id] == wording;
  }
  return closes;
}

void headings::refuse_labels(const column& above, const std::map<line_id, std::string>& labels,
                             const std::vector<std::string>& names) const {
  std::map<std::string, line_id> first_lines;
  for_each_figure(above, [&](std::size_t row, line_id line, std::size_t /*section*/) {
    const line_id first = first_lines.emplace(names[row], line).first->second;
    if (labels.at(first) != labels.at(line)) refuse_as_doubtful(lines_[first], lines_[line]);
  });
}

// As in a figure's own line. A counter there or anywhere in its section shows a repetition.
void headings::refuse_marks(const column& above, const std::vector<printed_row>& rows,
                            const std::vector<std::string>& names) const {
  std::map<line_id, row_marks> marks;
  const auto marks_of = [&](line_id id) -> const row_marks& {
    return marks.count(id) != 0 ? marks[id] : marks[id] = marks_of_row(lines_[id]);
  };
  std::set<std::string> doubts;
  for (const auto& each : above) doubts.insert(marks_of(each.second).doubtful);
  if (doubts.size() < 2) return;
  std::set<std::pair<std::string, line_id>> seen;
  std::vector<printed_row> lines;
  std::vector<std::string> pools;
  for_each_figure(above, [&](std::size_t row, line_id line, std::size_t index) {
    if (sections_[index].is_counted) return;
    std::string pool = names[row] + '\n' + marks_of_row(rows[row].before).counters;
    for (const line_id each : sections_[index].lines) pool += marks_of(each).counters;
    if (!seen.emplace(pool, line).second) return;
    lines.push_back({lines_[line], ""});
    pools.push_back(pool);
  });
  std::vector<std::size_t> all(lines.size());
  std::iota(all.begin(), all.end(), 0);
  refuse_doubtful_rows(lines, pools, all);
}

// A message is held only against those with the same words of progress, so "Loading small" and
// "Loading large" differ, and "Loading" and "Saving" don't.
void headings::refuse_pooling(const std::vector<printed_row>& rows,
                              const std::vector<std::string>& names,
                              const std::vector<std::string>& trailer) const {
  if (sections_.size() < 2) return;
  const std::vector<bool> closes = closing_lines(trailer);
  std::vector<std::string> kinds;
  std::transform(lines_.begin(), lines_.end(), std::back_inserter(kinds), progress_words_of);
  for (const std::string& kind : std::set<std::string>(kinds.begin(), kinds.end())) {
    for (const column& above :
         columns_of([&](line_id id) { return kinds[id] == kind && !closes[id]; })) {
      std::map<line_id, std::string> labels = labels_of(above);
      if (labels.size() < 2) continue;
      const bool count_up = !kind.empty() && labels.size() == above.size();
      if (count_up) {
        for (auto& each : labels) each.second = subject_of(lines_[each.first]);
      }
      refuse_labels(above, labels, names);
      if (!count_up) refuse_marks(above, rows, names);
    }
  }
}

}  // namespace sdk
}  // namespace gpusweep
