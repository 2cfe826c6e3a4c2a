#include "model/diagnosis.hpp"

#include <fmt/format.h>
#include <numeric>

#include "base/quantity.hpp"
#include "protocol/worker.hpp"

namespace gpusweep {
namespace {

// It has a message for each finding, whose fields are stored and so keep their order.
constexpr const char* findings_attachment = "diagnosis";
constexpr std::size_t finding_fields = 7;  // and then what was tried, and the three of a gain

program_finding finding_from(const std::string& line) {
  const protocol::message fields = protocol::decode(line);
  if (fields.size() < finding_fields)
    throw input_error("a diagnosis has the garbled line " + json_quote(line.substr(0, 60)));
  program_finding made{parse_named<program_rule>(fields[0], "rule"),
                       fields[1],
                       parse_count(fields[2]),
                       parse_real(fields[3]),
                       fields[4].empty() ? std::nullopt : std::optional(parse_real(fields[4])),
                       fields[5],
                       fields[6]};
  if (fields.size() > finding_fields) made.tried = fields[7];
  if (fields.size() > finding_fields + 3)
    made.gain = {parse_real(fields[8]), parse_real(fields[9]), parse_real(fields[10])};
  return made;
}

}  // namespace

double time_shares::total_us() const {
  return std::accumulate(times_us.begin(), times_us.end(), 0.0);
}

std::string name_of_calls(protocol::call_group group) {
  static constexpr std::array<const char*, protocol::call_groups> names{
      "launches",        "waits",       "pageable_copies",
      "other_copies",    "allocations", "managed_allocations",
      "blocking_streams"};
  return names.at(static_cast<std::size_t>(group));
}

attachment attachment_of(const std::vector<program_finding>& findings) {
  const auto text = [](double time_us) { return fmt::format("{:.3f}", time_us); };
  attachment made{findings_attachment, 1, ""};
  for (const program_finding& each : findings) {
    protocol::message fields{name_of(each.rule),
                             each.place,
                             std::to_string(each.count),
                             text(each.time_us),
                             each.at_most_us ? text(*each.at_most_us) : "",
                             each.seen,
                             each.fix,
                             each.tried};
    if (const auto& gain = each.gain)
      fields.insert(fields.end(), {text(gain->time_us), text(gain->low_us), text(gain->high_us)});
    made.data += protocol::encode(fields);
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
