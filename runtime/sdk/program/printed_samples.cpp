#include "sdk/program/printed_samples.hpp"

#include <algorithm>
#include <cstdio>
#include <map>
#include <sstream>
#include <stdexcept>

#include "program_spec/row_words.hpp"
#include "protocol/worker.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const std::size_t most_row_bytes = 1000;

std::string text_of_group(const masked_text& line, const output_pattern::span& group) {
  return trimmed(line.piece(group.start, std::min(group.end, group.start + most_row_bytes)));
}

// An error may quote the words after a number.
void mask_words(printed_number& number, const std::string& line, const masked_text& masked) {
  if (!masked.has_secret(number.place.end, number.words_end)) return;
  const std::size_t start = line.find(number.unit, number.place.end);
  if (start < number.words_end) number.unit = masked.piece(start, start + number.unit.size());
  const std::string shown = masked.piece(number.place.end, number.words_end);
  std::istringstream words(number.later_words);
  std::vector<std::string> kept;
  for (std::string word; words >> word;)
    kept.push_back(word == "0" || contains(shown, word.substr(0, word.find('/'))) ? word : "***");
  number.later_words = joined(kept, " ");
}

// Of the text that follows a figure.
bool has_name_beyond_unit(const std::string& text) {
  const std::vector<row_word> words = words_of_row(figure_stand_in + text);
  return std::any_of(words.begin(), words.end(),
                     [](const row_word& each) { return each.what == row_word::kind::name; });
}

}  // namespace

printed_samples::printed_samples(const program_job::printed_metric& metric,
                                 const program_job::command& run,
                                 const protocol::secret_mask& hidden)
    : metric_(&metric),
      hidden_(&hidden),
      pattern_(metric.pattern),
      marks_(run.variables, metric.unit) {
  for (stream_state& stream : streams_) {
    scanners_.emplace_back(pattern_, [this, &stream](const std::string& line, bool is_first_in_line,
                                                     const output_pattern::match& found) {
      if (is_first_in_line) {
        stream.read_to = 0;
        stream.line = masked_text(line, *hidden_);
      }
      try {
        take(stream, line, found);
      } catch (const std::invalid_argument& error) {
        fault_ = concat("the pattern of ", metric_->name, " found ", error.what());
      }
    });
  }
}

void printed_samples::scan(std::size_t stream, const char* bytes, std::size_t size) {
  marks_.scan(stream, bytes, size);
  if (fault_.empty()) scanners_.at(stream).add(bytes, size);
}

printed_number printed_samples::number_in(const stream_state& stream, const std::string& line,
                                          const output_pattern::match& found) const {
  const bool has_no_unit = metric_->unit.empty() || metric_->unit == "count";
  const figure_kind kind = has_no_unit ? figure_kind::unknown : figure_kind::other;
  try {
    return read_number(line, found, metric_->is_time ? figure_kind::time : kind);
  } catch (const std::invalid_argument&) {
    // The cause quotes a piece of the line.
    const output_pattern::span& value = found.groups[output_pattern::value];
    if (!stream.line.has_secret(value.start, value.end)) throw;
    throw std::invalid_argument("a secret or a value of `env`, where it expected a number");
  }
}

void printed_samples::take(stream_state& stream, const std::string& line,
                           const output_pattern::match& found) {
  const output_pattern::span& part = found.groups[output_pattern::part];
  const output_pattern::span& unit = found.groups[output_pattern::unit];
  const output_pattern::span& value = found.groups[output_pattern::value];
  if (value.empty()) {
    if (!part.empty()) stream.part = text_of_group(stream.line, part);
    if (!unit.empty()) stream.unit = text_of_group(stream.line, unit);
    return;
  }
  has_matched_ = true;
  // A pattern may match several pieces of one number.
  if (!fault_.empty() || value.end <= stream.read_to) return;
  if (figures_.size() - earlier_figures_ == most) {
    throw std::invalid_argument(concat("more than ", std::size_t(most),
                                       " values; let the program print fewer, or their mean"));
  }
  figure made = {number_in(stream, line, found),
                 part.empty() ? stream.part : text_of_group(stream.line, part),
                 !unit.empty() || !stream.unit.empty(),
                 {}};
  const std::string respelt = marks_.respelt(line, made.number);
  if (!respelt.empty()) made.number = number_in(stream, respelt, found);
  if (made.number.commas != comma_use::none) {
    if (commas_ != comma_use::none && commas_ != made.number.commas)
      throw std::invalid_argument(
          "commas that group digits and others before decimals; set LC_NUMERIC in `env` to C, or "
          "to a locale such as de_DE");
    commas_ = made.number.commas;
  }
  mask_words(made.number, line, stream.line);
  if (metric_->finds_parts) add_row(stream, row_around(stream, made.number));
  stream.read_to = made.number.place.end;
  // The unit of a time such as 1m30s lies inside it.
  if (made.names_unit && (unit.empty() || unit.start >= stream.read_to || unit.end <= value.start))
    made.number.unit = unit.empty() ? stream.unit : text_of_group(stream.line, unit);
  marks_.note(line, made.number);
  figures_.push_back(std::move(made));
}

// Where a line lists records, the text up to a record's end belongs to the figure before. They are
// JSON's objects, or figures with their names behind them, as in "5 ms wall, 3 ms user".
bool printed_samples::end_record(stream_state& stream, printed_row& row) {
  const std::string between = row.before;
  printed_row& earlier = rows_.back();
  const std::size_t object = std::min(between.find("},{"), between.find("}, {"));
  const std::size_t comma = between.find_first_of(",;");
  if (object != std::string::npos) {
    const std::size_t list = earlier.before.find("[{");
    if (list != std::string::npos && stream.first_row + 1 == rows_.size())
      earlier.before.erase(0, list);
    row.before.erase(0, object + 2);
  } else if (comma != std::string::npos && trimmed(between.substr(comma + 1)).empty() &&
             has_name_beyond_unit(between) &&
             has_name_beyond_unit(row.after.substr(0, row.after.find_first_of(",;")))) {
    row.before = earlier.before;
  } else {
    return false;
  }
  earlier.after = figure_stand_in + between.substr(0, object);
  return true;
}

// A line's further figures belong to the size with which it starts, and none has what follows it.
printed_row printed_samples::row_around(stream_state& stream, const printed_number& number) {
  const std::size_t end = number.place.start;
  const std::size_t start =
      std::min(end, std::max(stream.read_to, end - std::min(end, most_row_bytes)));
  printed_row row = {stream.line.piece(start, end),
                     stream.line.piece(number.place.end, number.place.end + most_row_bytes)};
  if (stream.read_to == 0) {
    stream.line_start = row.before.substr(0, row.before.find_last_of("0123456789") + 1);
  } else if (!rows_.empty() && !end_record(stream, row)) {
    const std::string& earlier_unit = figures_.back().number.unit;
    const std::size_t word = row.before.find_first_not_of(" \t");
    // It is that figure's unit unless it is all that names this one.
    if (word != std::string::npos &&
        row.before.compare(word, earlier_unit.size(), earlier_unit) == 0 &&
        (word == 0 || earlier_unit.empty() || earlier_unit.back() == 's'))
      row.before.erase(0, word + earlier_unit.size());
    row.before.insert(0, stream.line_start + ' ');
    row.after = "";
    rows_.back().after = figure_stand_in;
  }
  row.after.insert(0, figure_stand_in);
  return row;
}

void printed_samples::add_row(stream_state& stream, printed_row row) {
  const std::vector<std::string> lines =
      take_lines_between(static_cast<std::size_t>(&stream - streams_.data()));
  stream.above.add_section(lines);
  stream.above.add_figure(rows_.size());
  if (stream.read_to == 0) stream.first_row = rows_.size();
  first_rows_.push_back(stream.first_row);
  rows_.push_back(std::move(row));
}

// They are masked together, since a key has several lines.
std::vector<std::string> printed_samples::take_lines_between(std::size_t stream) {
  std::vector<std::string> lines = scanners_.at(stream).take_lines_between();
  if (lines.empty()) return lines;
  const masked_text all(joined(lines, "\n"), *hidden_);
  std::size_t start = 0;
  for (std::string& each : lines) {
    const std::size_t size = each.size();
    each = all.piece(start, start + std::min(size, std::size_t(output_scanner::context_bytes)));
    start += size + 1;
  }
  return lines;
}

void printed_samples::name_figures() {
  const std::size_t first = figures_.size() - rows_.size();
  std::vector<std::string> names;
  names.reserve(rows_.size());
  for (std::size_t i = first; i < figures_.size(); ++i) names.push_back(figures_[i].part);
  tell_rows_apart(rows_, names);
  std::array<std::vector<std::string>, 2> trailers = {
      {take_lines_between(0), take_lines_between(1)}};
  std::vector<figure_context> contexts(rows_.size());
  for (std::size_t stream = 0; stream < streams_.size(); ++stream) {
    headings& above = streams_.at(stream).above;
    above.describe(contexts);
    above.arrange(rows_, trailers.at(stream));
    above.name(rows_, names, trailers.at(stream));
  }
  tell_rows_apart(rows_, names);
  // What names a line's first figure also tells its further ones from those of other lines.
  std::vector<printed_row> line_starts;
  std::vector<std::size_t> firsts;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    if (first_rows_[i] == i) firsts.push_back(i);
  }
  if (firsts.size() < rows_.size()) {
    for (const std::size_t each : first_rows_) line_starts.push_back(rows_[each]);
    tell_rows_apart(line_starts, names);
  }
  refuse_doubtful_rows(rows_, names, firsts);
  for (std::size_t stream = 0; stream < streams_.size(); ++stream)
    streams_.at(stream).above.refuse_pooling(rows_, names, trailers.at(stream));
  std::vector<row_label> labels = label_rows(rows_, contexts, names);
  for (std::size_t i = 0; i < names.size(); ++i) {
    figures_[first + i].part = names[i];
    figures_[first + i].label = std::move(labels[i]);
  }
}

std::string printed_samples::end_execution() {
  for (output_scanner& each : scanners_) each.finish();
  if (!has_matched_)
    fault_ = concat("the pattern of ", metric_->name, ", '", metric_->pattern, "', never matched");
  try {
    for (const output_scanner& each : scanners_) {
      if (each.may_have_cut_match())
        throw std::invalid_argument(
            "a line of over 1 MiB, in which its match may be too long to find; bound its repeats, "
            "as in .{0,100} for .*");
    }
    for (std::size_t stream = 0; stream < streams_.size(); ++stream) marks_.scan(stream, "\n", 1);
    if (fault_.empty()) marks_.check();
    if (fault_.empty()) name_figures();
  } catch (const std::invalid_argument& error) {
    fault_ = concat("the pattern of ", metric_->name, " found ", error.what());
  }
  earlier_figures_ = figures_.size();
  first_rows_.clear();
  rows_.clear();
  streams_ = {};
  has_matched_ = false;
  return fault_;
}

void printed_samples::record(const recorder& out) const {
  // A secret becomes ***, so a history outlasts a new token, unless names would then be alike.
  std::map<std::string, std::string> starred;
  std::map<std::string, std::size_t> uses;
  for (const figure& each : figures_) {
    if (starred.count(each.part) == 0) ++uses[starred[each.part] = with_stars(each.part)];
  }
  std::string lines;
  for (const figure& each : figures_) {
    const bool has_stars = uses[starred[each.part]] == 1;
    std::array<char, 32> value = {};
    static_cast<void>(std::snprintf(value.data(), value.size(), "%.17g", each.number.value));
    const char* const apart = each.number.may_be_label ? "naming" : "apart";
    const char* const follows = each.number.touches_unit ? "attached" : apart;
    lines += protocol::encode({value.data(), has_stars ? starred[each.part] : each.part,
                               has_stars ? with_stars(each.number.unit) : each.number.unit,
                               each.names_unit ? "named" : follows, each.number.later_words,
                               each.label.key, with_stars(each.label.quote)});
    if (lines.size() < (std::size_t(1) << 20U) && &each != &figures_.back()) continue;
    out.attach(printed_prefix + metric_->name, lines);
    lines.clear();
  }
}

}  // namespace sdk
}  // namespace gpusweep
