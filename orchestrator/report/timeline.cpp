#include "report/timeline.hpp"

#include <fmt/format.h>
#include <map>
#include <set>
#include <utility>

namespace gpusweep {
namespace {

struct track {
  row_kind kind;
  std::int32_t process;
  std::int64_t number;  // of its thread, stream or SM
  bool is_below_ranges = true;

  friend auto operator<=>(const track&, const track&) = default;
};

track track_of(const trace_event& event) {
  if (event.kind == event_kind::phase) return {row_kind::phase, 0, 0};
  if (event.kind == event_kind::block) return {row_kind::block, event.process, event.sm};
  if (event.is_work() || event.kind == event_kind::migration)
    return {row_kind::device, event.process, event.stream};
  return {row_kind::call, event.process, event.thread, event.kind != event_kind::range};
}

// Threads and streams are counted, since their ids mean nothing outside the process.
std::string track_name(const track& named, std::size_t count) {
  if (named.kind == row_kind::phase) return "phase";
  if (named.kind == row_kind::block) return fmt::format("SM {}", named.number);
  return fmt::format("{} {}", named.kind == row_kind::call ? "host thread" : "stream", count);
}

}  // namespace

std::vector<timeline_row> rows_of(const trace& recorded) {
  std::vector<timeline_span> spans = transformed(recorded.events, [](const trace_event& each) {
    return timeline_span{static_cast<double>(each.start_ns) / 1e3,
                         static_cast<double>(each.duration_ns()) / 1e3, label_of(each), &each};
  });
  std::ranges::sort(spans, {}, [](const timeline_span& each) {
    // A range stands above those that it holds.
    const double length =
        each.event->kind == event_kind::range ? -each.duration_us : each.duration_us;
    return std::tuple(each.start_us, length, std::string_view(each.label));
  });
  std::map<track, std::vector<std::vector<timeline_span>>> tracks;
  for (timeline_span& each : spans) {
    auto& rows = tracks[track_of(*each.event)];
    auto free = std::ranges::find_if(
        rows, [&](const auto& row) { return row.back().event->end_ns <= each.event->start_ns; });
    if (free == rows.end()) free = rows.emplace(rows.end());
    free->push_back(std::move(each));
  }
  std::vector<timeline_row> all;
  std::map<row_kind, std::set<std::pair<std::int32_t, std::int64_t>>> counted;
  for (auto& [on, rows] : tracks) {
    counted[on.kind].emplace(on.process, on.number);
    const std::string name = track_name(on, counted[on.kind].size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (on.is_below_ranges) {
        all.push_back({rows.size() > 1 ? fmt::format("{}, slot {}", name, i + 1) : name, on.kind,
                       std::move(rows[i])});
      } else {
        all.push_back(
            {fmt::format("{}, ranges {}", name, i + 1), row_kind::range, std::move(rows[i])});
      }
    }
  }
  return all;
}

void write_chrome_trace(std::ostream& out, const std::vector<const cell_record*>& cells) {
  int process = 0;
  const char* separator = "";
  const auto event = [&](const std::string& members) {
    out << fmt::format("{}\n{{\"pid\":{},{}}}", std::exchange(separator, ","), process, members);
  };
  const auto metadata = [&](const char* name, int thread, const char* key, const auto& value) {
    event(fmt::format(R"("ph":"M","tid":{},"name":"{}","args":{{"{}":{}}})", thread, name, key,
                      value));
  };
  out << R"({"displayTimeUnit":"ns","traceEvents":[)";
  for (const cell_record* cell : cells) {
    const std::optional<trace> recorded = trace_of(*cell);
    if (!recorded) continue;
    ++process;
    metadata("process_name", 0, "name",
             json_quote(cell->identity.experiment + ": " + cell->identity.key));
    int thread = 0;
    for (const timeline_row& row : rows_of(*recorded)) {
      metadata("thread_name", ++thread, "name", json_quote(row.name));
      metadata("thread_sort_index", thread, "sort_index", thread);
      for (const timeline_span& each : row.spans) {
        event(fmt::format(R"("ph":"X","tid":{},"cat":"{}","name":{},"ts":{},"dur":{})", thread,
                          name_of(row.kind), json_quote(each.label), each.start_us,
                          each.duration_us));
      }
    }
  }
  out << "\n]}\n";
}

}  // namespace gpusweep
