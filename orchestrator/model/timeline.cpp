#include "model/timeline.hpp"

#include <fmt/format.h>
#include <map>

#include "base/quantity.hpp"

namespace gpusweep {
namespace {

// Times are written to the nanosecond.
constexpr double rounding_us = 0.0005;

// Threads and streams are counted, since their ids mean nothing outside the process.
std::string track_name(span_kind kind, std::int64_t track, int count) {
  if (kind == span_kind::phase) return "phase";
  if (kind == span_kind::block) return fmt::format("SM {}", track);
  return fmt::format("{} {}", kind == span_kind::call ? "host thread" : "stream", count);
}

}  // namespace

std::vector<timeline_span> parse_timeline(const std::string& text) {
  std::vector<timeline_span> spans;
  for (const std::string& line : split(text, '\n')) {
    if (line.empty()) continue;
    const std::vector<std::string> parts = split(line, '\t');
    if (parts.size() != 5)
      throw input_error("a timeline has the garbled line " + json_quote(line.substr(0, 60)));
    spans.push_back({parse_named<span_kind>(parts[0], "kind of span"), parse_count(parts[1]),
                     parse_real(parts[2]), parse_real(parts[3]), parts[4]});
  }
  return spans;
}

std::vector<timeline_row> rows_of(std::vector<timeline_span> spans) {
  std::ranges::sort(spans, {}, [](const timeline_span& each) {
    return std::tie(each.start_us, each.duration_us, each.name);
  });
  std::map<std::pair<span_kind, std::int64_t>, std::vector<timeline_row>> tracks;
  for (timeline_span& each : spans) {
    std::vector<timeline_row>& rows = tracks[{each.kind, each.track}];
    auto free = std::ranges::find_if(rows, [&](const timeline_row& row) {
      return row.spans.back().start_us + row.spans.back().duration_us <=
             each.start_us + rounding_us;
    });
    if (free == rows.end()) free = rows.emplace(rows.end());
    free->spans.push_back(std::move(each));
  }
  std::vector<timeline_row> all;
  std::map<span_kind, int> counts;
  for (auto& [track, rows] : tracks) {
    const std::string name = track_name(track.first, track.second, ++counts[track.first]);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      all.push_back({rows.size() > 1 ? fmt::format("{}, slot {}", name, i + 1) : name,
                     std::move(rows[i].spans)});
    }
  }
  return all;
}

}  // namespace gpusweep
