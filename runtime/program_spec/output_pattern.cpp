#include "program_spec/output_pattern.hpp"

#include <cstring>

#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

bool is_met(output_pattern::action test, const char* line, std::size_t size, std::size_t at) {
  if (test == output_pattern::action::at_start) return at == 0;
  if (test == output_pattern::action::at_end) return at == size;
  const bool is_edge =
      (at > 0 && is_name_character(line[at - 1])) != (at < size && is_name_character(line[at]));
  return is_edge == (test == output_pattern::action::at_word_edge);
}

}  // namespace

bool output_pattern::may_match(const char* text, std::size_t size) const {
  return memmem(text, size, required_.data(), required_.size()) != nullptr;
}

// Adds the attempts that `from` leads to without taking a byte. Of two that reach one instruction
// in one step, the later can do nothing that the earlier can't, and is dropped.
void output_pattern::follow(attempt from, const char* line, std::size_t size, std::size_t at,
                            std::vector<attempt>& into) const {
  while (reached_in_[from.next] != step_) {
    reached_in_[from.next] = step_;
    const instruction& now = code_[from.next];
    std::ptrdiff_t onward = 1;
    if (now.what == action::take || now.what == action::accept) {
      into.push_back(from);
      return;
    }
    if (now.what == action::fork) {
      attempt preferred = from;
      preferred.next += static_cast<std::size_t>(now.first);
      follow(preferred, line, size, at, into);
      onward = now.second;
    } else if (now.what == action::jump) {
      onward = now.first;
    } else if (now.what == action::start_group) {
      from.so_far.groups[static_cast<std::size_t>(now.first)].start = at;
      if (now.first == value) from.so_far.spells_before = from.took_separator;
    } else if (now.what == action::end_group) {
      from.so_far.groups[static_cast<std::size_t>(now.first)].end = at;
      if (now.first == value) from.so_far.spells_after = false;
    } else if (now.what == action::if_widened ? reach_ != reach::widened
                                              : !is_met(now.what, line, size, at)) {
      return;
    }
    from.next += static_cast<std::size_t>(onward);
  }
}

bool output_pattern::may_span(const char* text, std::size_t size) const {
  reach_ = reach::widened;
  reached_in_.resize(code_.size());
  now_.clear();
  ++step_;
  for (attempt each = {}; each.next < code_.size(); ++each.next) follow(each, text, size, 0, now_);
  for (std::size_t at = 0; at < size && !now_.empty(); ++at) {
    ++step_;
    later_.clear();
    for (attempt& each : now_) {
      const instruction& now = code_[each.next++];
      if (now.what == action::take && now.bytes[static_cast<unsigned char>(text[at])])
        follow(each, text, size, at + 1, later_);
    }
    now_.swap(later_);
  }
  return !now_.empty();
}

bool output_pattern::find(const char* line, std::size_t size, std::size_t from, reach how,
                          match& found) const {
  if (from > size || !may_match(line + from, size - from)) return false;
  reach_ = how;
  reached_in_.resize(code_.size());
  now_.clear();
  ++step_;
  bool has_match = false;
  for (std::size_t at = from; at <= size && !(has_match && now_.empty()); ++at) {
    attempt fresh = {};
    fresh.so_far.whole.start = at;
    if (!has_match) follow(fresh, line, size, at, now_);
    ++step_;
    later_.clear();
    for (attempt& each : now_) {
      if (code_[each.next].what == action::accept) {
        found = each.so_far;
        found.whole.end = at;
        has_match = true;
        break;  // the rest are less preferred
      }
      if (at == size || !code_[each.next].bytes[static_cast<unsigned char>(line[at])]) continue;
      each.took_separator = code_[each.next++].is_separator;
      if (each.so_far.groups[value].end == at) each.so_far.spells_after = each.took_separator;
      follow(each, line, size, at + 1, later_);
    }
    now_.swap(later_);
  }
  return has_match;
}

}  // namespace sdk
}  // namespace gpusweep
