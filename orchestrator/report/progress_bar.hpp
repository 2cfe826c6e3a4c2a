#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace gpusweep {

// One line on stderr that redraws itself. Off a terminal, or under NO_COLOR, it shows nothing.
class progress_bar {
 public:
  explicit progress_bar(std::string title);
  ~progress_bar() { clear(); }
  progress_bar(const progress_bar&) = delete;
  progress_bar& operator=(const progress_bar&) = delete;

  // `done` and `left` count the rounds of cells, in this invocation.
  void update(std::size_t done, std::size_t left, const std::string& stage);

  // Call before printing anything else. The next update redraws.
  void clear();

 private:
  using clock = std::chrono::steady_clock;

  std::string title_;
  bool enabled_;
  clock::time_point start_ = clock::now();
  std::optional<clock::time_point> drawn_;
};

// "[######------]  50%  round 5  1:05 left"
std::string progress_text(std::size_t done, std::size_t left, const std::string& stage,
                          std::chrono::duration<double> elapsed);

}  // namespace gpusweep
