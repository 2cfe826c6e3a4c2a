#include "sdk/cupti/kernel_tally.hpp"

#include <locale>
#include <sstream>

#include "support/failure.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const char* const failure_mark = "failure: ";

}  // namespace

void kernel_tally::add_launch(const std::string& name, std::uint64_t duration_ns) {
  kernel& known = kernels_[name];
  ++known.launches;
  known.total_ns += duration_ns;
  if (known.samples_ns.size() < most_samples) {
    known.samples_ns.push_back(duration_ns);
    return;
  }
  const std::uint64_t place = random_() % known.launches;
  if (place < most_samples) known.samples_ns[static_cast<std::size_t>(place)] = duration_ns;
}

// Two lines for each kernel: its numbers, and its name.
std::string kernel_tally::report() const {
  std::ostringstream text;
  text.imbue(std::locale::classic());  // the program may have changed the global one
  for (const auto& each : kernels_) {
    text << each.second.launches << ' ' << each.second.total_ns;
    for (const std::uint64_t one : each.second.samples_ns) text << ' ' << one;
    text << '\n' << each.first << '\n';
  }
  return text.str();
}

std::string kernel_tally::failure_report(const std::string& cause) {
  return failure_mark + cause;
}

void kernel_tally::add_report(const std::string& text) {
  const std::string mark = failure_mark;
  if (starts_with(text, mark)) throw unsupported(text.substr(mark.size()));
  std::istringstream lines(text);
  for (std::string line, name; std::getline(lines, line) && std::getline(lines, name);) {
    std::istringstream numbers(line);
    std::uint64_t launches = 0;
    std::uint64_t total_ns = 0;
    numbers >> launches >> total_ns;
    kernel& known = kernels_[name];
    known.launches += launches;
    known.total_ns += total_ns;
    for (std::uint64_t one = 0; numbers >> one;) known.samples_ns.push_back(one);
  }
}

}  // namespace sdk
}  // namespace gpusweep
