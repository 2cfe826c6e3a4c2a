#include "report/progress_bar.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <cmath>
#include <iostream>

#include "base/system/host.hpp"
#include "base/unicode.hpp"
#include "model/secrets/secrets.hpp"

namespace gpusweep {
namespace {

constexpr std::string_view erase_line = "\r\033[K";

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

std::string progress_text(std::size_t done, std::size_t left, const std::string& stage,
                          std::chrono::duration<double> elapsed) {
  constexpr std::size_t width = 24;
  const std::size_t total = std::max<std::size_t>(1, done + left);
  std::string text = fmt::format("[{:-<{}}] {:3}%  {}", std::string(width * done / total, '#'),
                                 width, 100 * done / total, stage);
  if (done == 0) return text;
  const long seconds =
      std::lround(elapsed.count() * static_cast<double>(left) / static_cast<double>(done));
  return text + fmt::format("  {}:{:02} left", seconds / 60, seconds % 60);
}

progress_bar::progress_bar()
    : enabled_(isatty(STDERR_FILENO) != 0 && environment_variable("NO_COLOR").empty() &&
               environment_variable("TERM") != "dumb") {}

void progress_bar::expect(std::size_t rounds, std::size_t before) {
  const std::scoped_lock turn(mutex_);
  left_ = left_ + rounds - before;
}

void progress_bar::advance(const std::string& stage) {
  const std::scoped_lock turn(mutex_);
  ++done_;
  --left_;
  // Seldom, since the terminal's own drawing competes with the measurement.
  const clock::time_point now = clock::now();
  if (!enabled_ || (drawn_ && now - *drawn_ < std::chrono::milliseconds(200))) return;
  drawn_ = now;
  const std::string line = progress_text(done_, left_, stage, now - start_);
  std::cerr << erase_line << printable(line.substr(0, terminal_width() - 1)) << std::flush;
}

void progress_bar::say(std::string_view line) {
  const std::scoped_lock turn(mutex_);
  clear();
  inform(line);
}

void inform(std::string_view message) {
  std::cerr << printable(masked(std::string(message)), "\n\t") << '\n';
}

void progress_bar::clear() {
  if (drawn_) std::cerr << erase_line << std::flush;
  drawn_.reset();
}

}  // namespace gpusweep
