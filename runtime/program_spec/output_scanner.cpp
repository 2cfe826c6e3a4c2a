#include "program_spec/output_scanner.hpp"

#include <algorithm>

#include "program_spec/line_kinds.hpp"

namespace gpusweep {
namespace sdk {

// Takes the matches that start no later than `last_start`, and gives where the next may start.
std::size_t output_scanner::search(const char* line, std::size_t size, std::size_t last_start) {
  std::size_t from = searched_;
  std::string text;
  for (const auto how : {output_pattern::reach::as_written, output_pattern::reach::widened}) {
    for (output_pattern::match found = {};
         pattern_->find(line, size, from, how, found) && found.whole.start <= last_start;
         from = std::max(found.whole.end, found.whole.start + 1)) {
      const bool is_first = text.empty();
      if (is_first) text.assign(line, size);
      has_matched_ = true;
      take_(text, is_first, found);
    }
    if (from != searched_) break;
  }
  return std::max(from, last_start + 1);
}

std::string& output_scanner::next_kept_line() {
  if (between_.size() < most_kept_lines) between_.emplace_back();
  return between_[kept_++ % most_kept_lines];
}

// The byte after the line is its end. A spinner's symbol ends in a carriage return alone.
void output_scanner::keep_line(const char* line, std::size_t size) {
  const bool is_ended = line[size] == '\n';
  if (size == 0 && is_ended && !unended_symbol_.empty()) next_kept_line() = unended_symbol_;
  unended_symbol_.clear();
  if (size == 0) return;
  if (std::any_of(line, line + std::min(size, std::size_t(context_bytes)), is_letter_or_digit)) {
    next_kept_line().assign(line, size);
  } else if (size < context_bytes && !symbol_of(std::string(line, size)).empty()) {
    (is_ended ? next_kept_line() : unended_symbol_).assign(line, size);
  }
}

std::vector<std::string> output_scanner::take_lines_between() {
  std::vector<std::string> lines;
  lines.swap(between_);
  if (kept_ > most_kept_lines) {
    const auto oldest = static_cast<std::ptrdiff_t>(kept_ % most_kept_lines);
    std::rotate(lines.begin(), lines.begin() + oldest, lines.end());
  }
  kept_ = 0;
  unended_symbol_.clear();
  return lines;
}

void output_scanner::note_piece(const char* piece, std::size_t size) {
  may_match_ = may_match_ || pattern_->may_match(piece, size);
  if (may_match_ && may_span_cut_) may_have_cut_match_ = true;
}

void output_scanner::add(const char* bytes, std::size_t size) {
  const auto is_line_end = [](char c) { return c == '\n' || c == '\r'; };
  const char* after_lines = bytes + size;
  while (after_lines != bytes && !is_line_end(after_lines[-1])) --after_lines;

  if (after_lines != bytes) {
    pending_.append(bytes, after_lines);
    const char* const end = pending_.data() + pending_.size();
    const char* line = pending_.data();
    const bool may_match = pattern_->may_match(pending_.data(), pending_.size());
    if (searched_ != 0)
      note_piece(line, static_cast<std::size_t>(std::find_if(line, end, is_line_end) - line));
    may_match_ = may_span_cut_ = false;
    // Then only the last lines matter.
    if (!may_match && pending_.size() > most_match_bytes)
      line = std::find_if(end - most_match_bytes, end, is_line_end) + 1;
    for (; line != end; searched_ = 0) {
      const auto length = static_cast<std::size_t>(std::find_if(line, end, is_line_end) - line);
      if (may_match) search(line, length, length);
      if (!has_matched_) keep_line(line, length);
      has_matched_ = false;
      line += length + 1;
    }
    pending_.clear();
    searched_ = 0;
  }
  pending_.append(after_lines, bytes + size);

  if (pending_.size() <= most_line_bytes) return;
  const std::size_t overlap = pending_.size() - most_match_bytes;
  may_span_cut_ = may_span_cut_ || pattern_->may_span(&pending_[overlap], most_match_bytes);
  note_piece(pending_.data(), pending_.size());
  const std::size_t rest = search(pending_.data(), pending_.size(), overlap);
  pending_.erase(0, rest - context_bytes);
  searched_ = context_bytes;
}

}  // namespace sdk
}  // namespace gpusweep
