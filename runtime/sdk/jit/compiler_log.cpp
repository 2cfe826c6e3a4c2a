#include "sdk/jit/compiler_log.hpp"

#include <algorithm>
#include <sstream>

#include "support/failure.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const std::size_t most_errors = 5;

// "a.cu(3): error" becomes "a.cu:3: error", which editors can follow.
std::string with_colon(const std::string& line) {
  const std::size_t close = line.find("): ");
  const std::size_t open = close == std::string::npos ? close : line.rfind('(', close);
  if (open == std::string::npos || line.find_first_not_of("0123456789", open + 1) != close)
    return line;
  return concat(line.substr(0, open), ':', line.substr(open + 1, close - open - 1),
                line.substr(close + 1));
}

// ptxas names a line of a file that no longer exists.
std::string without_ptx_place(const std::string& line) {
  const std::size_t end = line.find("; ");
  return starts_with(line, "ptxas ") && end != std::string::npos &&
                 contains(line.substr(0, end), ", line ")
             ? "ptxas " + line.substr(end + 2)
             : line;
}

std::vector<std::string> lines_with(const std::string& log, const std::vector<std::string>& words) {
  std::vector<std::string> found;
  std::istringstream lines(log);
  for (std::string line; found.size() < 100 && std::getline(lines, line);) {
    line = without_ptx_place(with_colon(trimmed(line)));
    const auto is_there = [&](const std::string& word) { return contains(line, word); };
    if (std::any_of(words.begin(), words.end(), is_there) &&
        std::count(found.begin(), found.end(), line) == 0)
      found.push_back(line);
  }
  return found;
}

// Where the name of a part of the YAML starts, which the generated code gives as its file.
std::size_t part_of_yaml(const std::string& line) {
  const std::size_t kernel = line.find(" of kernel ");
  return kernel == std::string::npos ? kernel : line.rfind("the ", kernel);
}

}  // namespace

std::string errors_in(const std::string& log) {
  std::vector<std::string> errors;
  for (const std::string& error : lines_with(log, {"error:", "error  ", "fatal"})) {
    const std::size_t in_yaml = part_of_yaml(error);
    // What follows a wrong name only repeats it.
    if (errors.size() == most_errors || (in_yaml != std::string::npos && !errors.empty())) break;
    errors.push_back(in_yaml == std::string::npos ? error
                                                  : replaced(error.substr(in_yaml), ":1:", ":"));
  }
  return errors.empty() ? trimmed(log.substr(0, 2000)) : joined(errors, "\n");
}

std::string warnings_in(const std::string& log) {
  std::string warnings;
  for (const std::string& each : lines_with(log, {": warning", "ptxas warning"})) {
    // Other paths are the toolkit's headers, or ours.
    if (!starts_with(each, "/") && !starts_with(each, "nvrtc") &&
        !starts_with(each, "gpusweep_program") && part_of_yaml(each) == std::string::npos)
      warnings += each + '\n';
  }
  return warnings;
}

std::string with_cause(const std::string& errors, int architecture) {
  if (contains(errors, "uses too much shared data")) {
    throw unsupported(
        "the kernel has more static shared memory than a block may have; beyond 48 KiB, "
        "use `extern __shared__` and `shared_bytes`. " +
        errors.substr(0, errors.find('\n')));
  }
  if (!contains(errors, "not supported on .target") && !contains(errors, "requires .target"))
    return errors;
  const std::string first = errors.substr(0, errors.find('\n'));
  if (architecture < 90 || contains(errors, concat("sm_", architecture, 'a')) ||
      contains(errors, "requires .target"))
    throw unsupported("the kernel needs another kind of device. " + first);
  return concat(first, "; for this device's own instructions, add `options: [-arch=sm_",
                architecture, "a]`");
}

}  // namespace sdk
}  // namespace gpusweep
