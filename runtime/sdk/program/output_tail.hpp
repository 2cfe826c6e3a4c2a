#pragma once

#include <array>
#include <string>

namespace gpusweep {
namespace sdk {

// The end of a program's stdout (stream 0) and of its stderr (stream 1).
class output_tail {
 public:
  void add(std::size_t stream, const char* bytes, std::size_t size);

  // A few kilobytes of each.
  std::string text() const { return kept_[0] + kept_[1]; }

  // "; its last output was: ..." with their last lines, on one line. Empty if it printed nothing.
  std::string last_words() const;

 private:
  std::array<std::string, 2> kept_;
};

}  // namespace sdk
}  // namespace gpusweep
