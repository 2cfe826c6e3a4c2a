#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace gpusweep {

// One line on stderr that redraws itself, for any number of threads. Off a terminal, or under
// NO_COLOR, it shows nothing. It counts the rounds of cells.
class progress_bar {
 public:
  progress_bar();
  ~progress_bar() { clear(); }

  // A run has `rounds` left, and no longer those of `before`.
  void expect(std::size_t rounds, std::size_t before);

  // One of those is done.
  void advance(const std::string& stage);

  // Prints a line above the bar.
  void say(std::string_view line);

  // Once no other thread uses it, and before anything else is printed.
  void clear();

 private:
  using clock = std::chrono::steady_clock;

  std::mutex mutex_;
  bool enabled_;
  std::size_t done_ = 0;
  std::size_t left_ = 0;
  clock::time_point start_ = clock::now();
  std::optional<clock::time_point> drawn_;
};

// Prints a line to stderr, while no bar is shown.
void inform(std::string_view message);

// "[######------]  50%  round 5  1:05 left"
std::string progress_text(std::size_t done, std::size_t left, const std::string& stage,
                          std::chrono::duration<double> elapsed);

}  // namespace gpusweep
