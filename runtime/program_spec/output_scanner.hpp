#pragma once

#include <functional>
#include <string>

#include "program_spec/output_pattern.hpp"

namespace gpusweep {
namespace sdk {

// Finds a pattern's values in one stream as it arrives, in bounded memory. A line ends at a newline
// or a carriage return.
class output_scanner {
 public:
  // In a line that is longer than the first, a match that is longer than the second may be missed.
  static const std::size_t most_line_bytes = 65536;
  static const std::size_t most_match_bytes = 4096;

  using value_taker = std::function<void(const std::string& value)>;

  // The pattern must outlive this.
  output_scanner(const output_pattern& pattern, value_taker take)
      : pattern_(&pattern), take_(std::move(take)) {}

  void add(const char* bytes, std::size_t size);

  // For a last line without an end.
  void finish() { add("\n", 1); }

 private:
  std::size_t search(const char* line, std::size_t size, std::size_t last_start);

  const output_pattern* pattern_;
  value_taker take_;
  std::string pending_;
  std::size_t searched_ = 0;  // of the first line in pending_
};

}  // namespace sdk
}  // namespace gpusweep
