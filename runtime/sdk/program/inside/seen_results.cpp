#include "sdk/program/inside/seen_results.hpp"

#include <algorithm>
#include <iterator>

#include "protocol/worker.hpp"
#include "support/failure.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

std::vector<std::string> in_both(const std::vector<std::string>& one,
                                 const std::vector<std::string>& other) {
  std::vector<std::string> both;
  std::set_intersection(one.begin(), one.end(), other.begin(), other.end(),
                        std::back_inserter(both));
  return both;
}

std::vector<std::string> missing_from(const std::vector<std::string>& found,
                                      const std::vector<std::string>& expected) {
  std::vector<std::string> missing;
  std::set_difference(expected.begin(), expected.end(), found.begin(), found.end(),
                      std::back_inserter(missing));
  return missing;
}

}  // namespace

void seen_results::keep_in(const std::string& path) const {
  protocol::message fields = {from_device, std::to_string(lines.size())};
  fields.insert(fields.end(), lines.begin(), lines.end());
  fields.insert(fields.end(), written.begin(), written.end());
  write_file(path, protocol::encode(fields));
}

seen_results seen_results::kept_in(const std::string& path) {
  const std::string text = read_file(path);
  const protocol::message fields = protocol::decode(text.substr(0, text.size() - 1));
  const auto after_lines = fields.begin() + 2 + std::stoi(fields.at(1));
  return {fields[0], {fields.begin() + 2, after_lines}, {after_lines, fields.end()}};
}

seen_results seen_results::in_common_with(const seen_results& other) const {
  return {from_device == other.from_device ? from_device : "", in_both(lines, other.lines),
          in_both(written, other.written)};
}

std::string seen_results::difference_from(const seen_results& expected,
                                          const protocol::secret_mask& secrets) const {
  if (!expected.from_device.empty() && from_device != expected.from_device)
    return "gets other results from the device";
  std::vector<std::string> missing = missing_from(lines, expected.lines);
  if (!missing.empty())
    return concat("no longer prints \"", secrets.masked(missing[0]).substr(0, 80), '"');
  missing = missing_from(written, expected.written);
  if (missing.empty()) return "";
  return "writes something else to " + secrets.masked(missing[0].substr(0, missing[0].find('\0')));
}

}  // namespace sdk
}  // namespace gpusweep
