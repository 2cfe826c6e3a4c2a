#include "exchange/traces/json_scanner.hpp"

#include <fmt/format.h>
#include <array>
#include <cstring>
#include <nlohmann/json.hpp>

#include "base/error.hpp"

namespace gpusweep::traces {
namespace {

constexpr std::size_t scanned_piece_bytes = std::size_t{1} << 18U;
constexpr std::size_t longest_scanned_text = std::size_t{1} << 26U;
constexpr int deepest_scanned_value = 200;

constexpr std::array<bool, 256> is_of_bare_word = [] {
  std::array<bool, 256> table{};
  for (const unsigned char each : std::string_view("0123456789+-./eE"
                                                   "truefalsenullNaNInfinity/A"))
    table.at(each) = true;
  return table;
}();

}  // namespace

json_scanner::json_scanner(unzipped_file& file) : file_(&file), held_(1, '\0') {
  read_more(next_);
  if (held_.starts_with("\xEF\xBB\xBF")) line_start_ = next_ = 3;
}

// Drops what lies before `keep_from`, which becomes 0. Gives false at the end of the file.
bool json_scanner::read_more(std::size_t& keep_from) {
  const std::size_t dropped = keep_from;
  if (size_ - dropped > longest_scanned_text) fail("a value is longer than 64 MiB");
  std::memmove(held_.data(), &held_[dropped], size_ - dropped);
  size_ -= dropped;
  next_ -= dropped;
  passed_ += dropped;
  keep_from = 0;
  if (held_.size() <= size_ + scanned_piece_bytes) held_.resize(size_ + 2 * scanned_piece_bytes);
  const std::size_t size = file_->read({&held_[size_], scanned_piece_bytes});
  size_ += size;
  held_[size_] = '\0';
  return size > 0;
}

bool json_scanner::pass_other_space() {
  if (next_ == size_) return read_more(next_);
  const char space = held_[next_];
  if (space != '\n' && space != '\r' && space != '\t') fail("the JSON is garbled: this isn't text");
  ++next_;
  if (space == '\n') {
    ++line_;
    line_start_ = passed_ + next_;
  }
  return true;
}

std::string_view json_scanner::quoted() {
  take('"');
  std::size_t start = next_;
  while (true) {
    next_ = std::min(std::string_view(held_.data(), size_).find('"', next_), size_);
    if (next_ == size_) {
      if (!read_more(start)) fail_to_find("\"");
      continue;
    }
    const std::string_view inside(&held_[start], next_++ - start);
    // The quote is escaped if an odd number of backslashes lead to it.
    if ((inside.size() - (inside.find_last_not_of('\\') + 1)) % 2 == 0) return inside;
  }
}

std::string_view json_scanner::key() {
  std::string_view name = quoted();
  // Looking further for the colon may read over the name.
  if (held_[next_] != ':') {
    spare_ = name;
    name = spare_;
  }
  take(':');
  return name;
}

std::string_view json_scanner::bare_word() {
  std::size_t start = next_;
  do {
    while (is_of_bare_word[static_cast<unsigned char>(held_[next_])]) ++next_;
  } while (next_ == size_ && read_more(start));
  if (next_ == start || next_ == size_) fail_to_find("a value");
  return {&held_[start], next_ - start};
}

std::string_view json_scanner::text() {
  const char first = peek();
  if (first == '{' || first == '[') {
    skip();
    return {};
  }
  if (first != '"') return bare_word();
  const std::string_view inside = quoted();
  if (inside.find('\\') == std::string_view::npos) return inside;
  // Old releases left the backslashes of Windows' paths as they were.
  const auto decoded = nlohmann::json::parse(fmt::format("\"{}\"", inside), nullptr, false);
  if (!decoded.is_string()) return inside;
  spare_ = decoded.get<std::string>();
  return spare_;
}

void json_scanner::skip(int depth) {
  if (depth > deepest_scanned_value) fail("the JSON is nested too deeply");
  const char first = peek();
  if (first == '"') {
    quoted();
  } else if (first == '{') {
    each_member([&](std::string_view /*key*/) { skip(depth + 1); });
  } else if (first == '[') {
    each_element([&] { skip(depth + 1); });
  } else {
    bare_word();
  }
}

void json_scanner::fail_to_find(std::string_view wanted) const {
  if (next_ == size_) fail("the JSON is cut short; was the profiler still writing it?");
  fail(fmt::format("the JSON is garbled: expected {}",
                   wanted.size() == 1 ? fmt::format("`{}`", wanted) : wanted));
}

void json_scanner::fail(std::string_view cause) const {
  throw input_error(
      fmt::format("line {}, column {}: {}", line_, passed_ + next_ - line_start_ + 1, cause));
}

}  // namespace gpusweep::traces
