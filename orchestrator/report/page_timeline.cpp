#include "report/page_timeline.hpp"

namespace gpusweep {
namespace {

constexpr std::size_t most_timeline_rows = 48;
constexpr std::size_t most_spans_in_row = 200;
constexpr std::size_t most_spans_in_page = 30'000;

span_kind kind_of_span(const trace_event& event, row_kind row) {
  if (row == row_kind::range) return span_kind::range;
  if (row == row_kind::block) return span_kind::block;
  if (row == row_kind::device)
    return event.kind == event_kind::kernel ? span_kind::kernel : span_kind::copy;
  const bool waits = event.kind == event_kind::wait || event.kind == event_kind::full_queue;
  return waits ? span_kind::wait : span_kind::call;
}

// Work gets the place of the call that asked for it.
std::optional<trace> trace_with_places(const cell_record& cell) {
  std::optional<trace> recorded = trace_of(cell);
  if (!recorded) return std::nullopt;
  std::map<std::pair<std::int32_t, std::int64_t>, interned_text> places;
  for (const trace_event& each : recorded->events) {
    if (each.request != 0 && !each.place.empty()) places[{each.process, each.request}] = each.place;
  }
  for (trace_event& each : recorded->events) {
    if (each.is_work() && each.place.empty()) each.place = places[{each.process, each.request}];
  }
  return recorded;
}

// The page picks a phase's spans by the same rule.
bool is_in(const timeline_span& span, const page_timeline_phase& phase) {
  return span.start_us <= phase.start + phase.length &&
         (span.start_us >= phase.start || span.start_us + span.duration_us > phase.start);
}

page_timeline rows_within(const trace& recorded, std::size_t most_rows, std::size_t most_in_row,
                          std::size_t& spans_shown) {
  page_timeline made;
  for (const timeline_row& row : rows_of(recorded)) {
    // These rows come first.
    if (row.kind == row_kind::phase) {
      for (const timeline_span& each : row.spans)
        made.phases.push_back(
            {each.event->name.text(), each.label, each.start_us, each.duration_us});
      continue;
    }
    const std::size_t shown =
        made.rows.size() < most_rows
            ? std::min({row.spans.size(), most_in_row, most_spans_in_page - spans_shown})
            : 0;
    spans_shown += shown;
    for (page_timeline_phase& phase : made.phases) {
      for (const timeline_span& each : std::span(row.spans).subspan(shown))
        phase.left_out += is_in(each, phase) ? 1 : 0;
    }
    if (shown > 0) made.rows.push_back({row.name, {}});
    for (const timeline_span& each : std::span(row.spans).first(shown)) {
      made.rows.back().spans.emplace_back(each.start_us, each.duration_us, each.label,
                                          kind_of_span(*each.event, row.kind),
                                          each.event->place.text());
    }
  }
  return made;
}

}  // namespace

std::optional<page_timeline> timeline_of(const cell_record& cell, std::size_t& spans_shown) {
  const std::optional<trace> recorded = trace_with_places(cell);
  if (!recorded) return std::nullopt;
  return rows_within(*recorded, most_timeline_rows, most_spans_in_row, spans_shown);
}

std::optional<page_timeline> frame_of(const cell_record& cell, std::size_t& spans_shown) {
  std::optional<trace> recorded = trace_with_places(cell);
  if (!recorded) return std::nullopt;
  std::vector<trace_event>& events = recorded->events;
  const auto first = std::ranges::find(events, event_kind::phase, &trace_event::kind);
  if (first == events.end()) return std::nullopt;
  const trace_event frame = *first;
  std::erase_if(events, [&](const trace_event& each) {
    return each.kind == event_kind::phase || each.start_ns >= frame.end_ns ||
           each.end_ns <= frame.start_ns;
  });
  events.push_back(frame);
  // A frame that lacked its last rows would show an idle device, so it is whole or absent.
  const bool fits = events.size() <= most_spans_in_page - spans_shown;
  return rows_within(*recorded, fits ? events.size() : 0, events.size(), spans_shown);
}

}  // namespace gpusweep
