#include "model/diagnosis.hpp"

#include <fmt/format.h>
#include <numeric>

#include "base/quantity.hpp"
#include "protocol/worker.hpp"

namespace gpusweep {
namespace {

// It has a message for each finding, whose fields are stored and so keep their order.
constexpr const char* findings_attachment = "diagnosis";
constexpr std::size_t finding_fields = 7;

program_finding finding_from(const std::string& line) {
  const protocol::message fields = protocol::decode(line);
  if (fields.size() < finding_fields)
    throw input_error("a diagnosis has the garbled line " + json_quote(line.substr(0, 60)));
  return {parse_named<program_rule>(fields[0], "rule"),
          fields[1],
          parse_count(fields[2]),
          parse_real(fields[3]),
          fields[4].empty() ? std::nullopt : std::optional(parse_real(fields[4])),
          fields[5],
          fields[6]};
}

}  // namespace

double time_shares::total_us() const {
  return std::accumulate(times_us.begin(), times_us.end(), 0.0);
}

attachment attachment_of(const std::vector<program_finding>& findings) {
  attachment made{findings_attachment, 1, ""};
  for (const program_finding& each : findings) {
    made.data += protocol::encode({name_of(each.rule), each.place, std::to_string(each.count),
                                   fmt::format("{:.3f}", each.time_us),
                                   each.at_most_us ? fmt::format("{:.3f}", *each.at_most_us) : "",
                                   each.seen, each.fix});
  }
  return made;
}

bool is_diagnosed(const cell_record& cell) {
  return std::ranges::count(cell.attachments, findings_attachment, &attachment::name) > 0;
}

std::vector<program_finding> program_findings_of(const cell_record& cell) {
  std::vector<program_finding> all;
  const auto stored = std::ranges::find(cell.attachments, findings_attachment, &attachment::name);
  if (stored == cell.attachments.end()) return all;
  for (const std::string& line : split(stored->data, '\n')) {
    if (!line.empty()) all.push_back(finding_from(line));
  }
  return all;
}

}  // namespace gpusweep
