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

// The `  "name":` of `  "name": "blur"`, or nothing.
std::string field_of(const std::string& line) {
  return line.substr(0, line.find_first_of(":=") + 1);
}

// As "Epoch 3: no improvement", "best loss 0.4172", "Saved out/model-10" and "New record!" are.
bool is_remark(const std::string& line) {
  const std::vector<row_word> words = words_of_row(line);
  const auto is_size = [](const row_word& each) { return each.is_called_size; };
  const auto is_measured = [](const row_word& each) { return !each.looks_chosen; };
  if (words.empty() || are_ruled({line})) return false;
  if (!repetition_of(line).empty()) return true;
  const char end = trimmed(line).back();
  const bool counts_progress =
      line.find_first_of("0123456789") != std::string::npos && !progress_words_of(line).empty();
  return std::none_of(words.begin(), words.end(), is_size) &&
         (end == '!' || counts_progress || std::any_of(words.begin(), words.end(), is_measured));
}

// A log's messages come unevenly, or also follow the last figure, as "done" does. `uses` counts how
// often each label was printed. `restart` says that a counter starts anew below each.
bool are_plainly_headings(const std::vector<std::string>& lines, const std::string& last,
                          const std::map<std::string, std::size_t>& uses,
                          const std::vector<std::string>& trailer, bool restart) {
  if (uses.size() < 2 || std::find(trailer.begin(), trailer.end(), last) != trailer.end())
    return false;
  if (are_ruled(lines)) return true;
  for (const auto& each : uses) {
    if (each.second != uses.begin()->second) return false;
  }
  if (restart || all_share(lines, first_word) || all_share(lines, decoration_of)) return true;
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
  (sections_.empty() ? unheaded_ : sections_.back().rows).push_back(row);
}

void headings::describe(std::vector<figure_context>& contexts) const {
  for (const section& each : sections_) {
    lines_above made = {};
    for (const line_id id : each.lines) {
      made.text += lines_[id] + '\n';
      made.wording += wording_of(lines_[id]) + '\n';
      made.repetition += repetition_of(lines_[id]);
    }
    made.nearest = lines_[each.lines.back()];
    made.figures = each.rows.size();
    const auto shared = std::make_shared<const lines_above>(std::move(made));
    for (const std::size_t row : each.rows) contexts[row] = shared;
  }
}

headings::line_id headings::id_of(const std::string& line) {
  const auto known = ids_.emplace(line, lines_.size());
  if (known.second) lines_.push_back(line);
  return known.first->second;
}

// Whether each section is a repetition with a number of its own, which its first figure's line or
// a line of one `wording` gives.
bool headings::counts_repetitions(const std::vector<printed_row>& rows,
                                  std::string& wording) const {
  std::set<std::string> own;
  std::map<std::string, std::set<std::string>> counts;
  for (const section& each : sections_) {
    own.insert(repetition_of(rows[each.rows.front()].before));
    std::set<std::string> seen;
    for (const line_id id : each.lines) {
      const std::string count = repetition_of(lines_[id]);
      if (count.empty()) continue;
      const std::string words = wording_of(lines_[id]);
      if (seen.insert(words).second) counts[words].insert(count);
    }
  }
  for (const auto& each : counts) {
    if (each.second.size() == sections_.size() &&
        (wording.empty() || each.first.size() < wording.size()))
      wording = each.first;
  }
  return !wording.empty() || (own.size() == sections_.size() && own.count("") == 0);
}

// Which remarks a log makes depends on chance, so they must neither name figures nor fail them.
void headings::forget_remarks(const std::vector<printed_row>& rows) {
  std::string counting;
  if (sections_.size() < 2 || !counts_repetitions(rows, counting)) return;
  // By their wording, since a measurement such as 0.2500 may look chosen.
  std::vector<std::string> wordings;
  std::transform(lines_.begin(), lines_.end(), std::back_inserter(wordings), wording_of);
  std::set<std::string> remarks;
  for (line_id id = 0; id < lines_.size(); ++id) {
    if (wordings[id] != counting && is_remark(lines_[id])) remarks.insert(wordings[id]);
  }
  for (section& each : sections_) {
    each.lines.erase(std::remove_if(each.lines.begin(), each.lines.end(),
                                    [&](line_id id) { return remarks.count(wordings[id]) != 0; }),
                     each.lines.end());
  }
}

// The output starts with figures, and goes on in like groups of figures and then lines.
bool headings::do_all_lines_follow(const std::vector<std::string>& trailer) const {
  const auto may_name = [](const std::string& line) {
    return field_of(line).empty() && !are_ruled({line}) && !is_complaint(line) &&
           progress_words_of(line).empty() && !is_remark(line) &&
           marks_of_row(line).doubtful.empty();
  };
  const auto is_alike = [&](const section& each) {
    return each.rows.size() == unheaded_.size() && each.lines.size() == trailer.size();
  };
  return std::all_of(sections_.begin(), sections_.end(), is_alike) &&
         std::all_of(trailer.begin(), trailer.end(), may_name) &&
         std::all_of(lines_.begin(), lines_.end(), may_name);
}

// Whether the field of this line of the trailer follows each group of figures, precedes none but
// those, and has different subjects.
bool headings::does_field_follow(const std::string& last) const {
  const std::string field = field_of(last);
  if (field.empty() || !progress_words_of(last).empty() || is_complaint(last) || is_remark(last))
    return false;
  std::set<std::string> subjects = {subject_of(last)};
  for (const section& each : sections_) {
    const auto found = std::find_if(each.lines.begin(), each.lines.end(),
                                    [&](line_id id) { return starts_with(lines_[id], field); });
    const bool is_first = unheaded_.empty() && &each == &sections_.front();
    if ((found == each.lines.end()) != is_first) return false;
    if (!is_first) subjects.insert(subject_of(lines_[*found]));
  }
  return subjects.size() > 1;
}

template <typename Test>
void headings::move_up(Test follows, std::vector<std::string>& trailer) {
  if (!unheaded_.empty()) sections_.insert(sections_.begin(), section{{}, unheaded_, false});
  unheaded_.clear();
  for (std::size_t i = 1; i < sections_.size(); ++i) {
    std::vector<line_id> kept;
    for (const line_id id : sections_[i].lines)
      (follows(lines_[id]) ? sections_[i - 1].lines : kept).push_back(id);
    sections_[i].lines = std::move(kept);
  }
  for (const std::string& line : trailer) {
    if (follows(line)) sections_.back().lines.push_back(id_of(line));
  }
  trailer.erase(std::remove_if(trailer.begin(), trailer.end(), follows), trailer.end());
}

void headings::arrange(const std::vector<printed_row>& rows, std::vector<std::string>& trailer) {
  if (sections_.empty()) return;
  forget_remarks(rows);
  std::set<std::string> fields;
  for (const std::string& last : trailer) {
    if (does_field_follow(last)) fields.insert(field_of(last));
  }
  if (!fields.empty()) {
    move_up([&](const std::string& line) { return fields.count(field_of(line)) != 0; }, trailer);
  } else if (!trailer.empty() && do_all_lines_follow(trailer)) {
    move_up([](const std::string& /*line*/) { return true; }, trailer);
  }
}

// As "iter 0" does below both "Training..." and "Validating...".
bool headings::restart_counters(const std::vector<printed_row>& rows) const {
  const std::string start = repetition_of(rows[sections_.front().rows.front()].before);
  return std::all_of(sections_.begin(), sections_.end(), [&](const section& each) {
    return repetition_of(rows[each.rows.front()].before) == start &&
           repetition_of(rows[each.rows.back()].before) != start;
  });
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

void headings::name(const std::vector<printed_row>& rows, std::vector<std::string>& names,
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
    const bool restart = above.size() == sections_.size() && restart_counters(rows);
    if (!are_plainly_headings(texts, lines_[above.rbegin()->second], uses, trailer, restart))
      continue;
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
