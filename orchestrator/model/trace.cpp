#include "model/trace.hpp"

#include <fmt/format.h>
#include <cmath>

#include "base/quantity.hpp"

namespace gpusweep {
namespace {

// The whole numbers among a label's words, and then zeros.
std::vector<std::int64_t> numbers_in_label(const std::string& label) {
  std::vector<std::int64_t> numbers;
  for (const std::string& word : split(replace_all(label, ",", ""), ' ')) {
    if (is_digits(word) && word.size() < 19) numbers.push_back(std::stoll(word));
  }
  numbers.resize(numbers.size() + 3);
  return numbers;
}

// Moves what the name says into fields, if those give the same label.
trace_event with_label_in_fields(const trace_event& event) {
  trace_event typed = event;
  const bool is_phase = event.kind == event_kind::phase;
  const std::string& label = event.name.text();
  typed.name = is_phase ? label.substr(0, label.rfind(" (the first ")) : "";
  const std::vector<std::int64_t> numbers =
      numbers_in_label(label.substr(typed.name.text().size()));
  if (is_phase) {
    std::tie(typed.kept, typed.count) = std::tie(numbers[0], numbers[1]);
  } else if (event.kind == event_kind::block) {
    std::tie(typed.block, typed.blocks, typed.launch) =
        std::tie(numbers[0], numbers[1], numbers[2]);
  } else {
    typed.bytes = numbers[0];
    for (const event_kind kind : {event_kind::copy_to_device, event_kind::copy_to_host,
                                  event_kind::other_copy, event_kind::memset}) {
      if (label_of(typed) != label) typed.kind = kind;
    }
  }
  if (label_of(typed) == label) return typed;
  if (event.kind == event_kind::block) throw std::invalid_argument(label);
  return event;
}

// Release 0.1.0 stored a line for each event, with its row's kind, its thread, stream or SM, its
// start and its duration in microseconds, and its label.
trace_event released_event(const std::string& line) {
  const std::vector<std::string> parts = split(line, '\t');
  if (parts.size() != 5) throw std::invalid_argument(line);
  const std::int64_t track = parse_count(parts[1]);
  const std::int64_t start = std::llround(parse_real(parts[2]) * 1e3);
  trace_event event(event_kind::phase, parts[4], start,
                    start + std::llround(parse_real(parts[3]) * 1e3));
  if (parts[0] == "call") {
    event.kind = protocol::kind_of_call(parts[4]);
    event.thread = track;
    return event;
  }
  if (parts[0] == "device") {
    event.kind = event_kind::kernel;
    event.stream = track;
  } else if (parts[0] == "block") {
    event.kind = event_kind::block;
    event.sm = track;
  } else if (parts[0] != "phase") {
    throw std::invalid_argument(line);
  }
  return with_label_in_fields(event);
}

}  // namespace

std::optional<trace> trace_of(const cell_record& cell) {
  const auto stored = std::ranges::find(cell.attachments, timeline_pass, &attachment::name);
  if (stored == cell.attachments.end()) return std::nullopt;
  try {
    if (stored->data.starts_with(protocol::trace_heading))
      return protocol::parse_trace(stored->data);
    trace converted;
    for (const std::string& line : split(stored->data, '\n')) {
      if (!line.empty()) converted.events.push_back(released_event(line));
    }
    return converted;
  } catch (const std::invalid_argument& line) {
    throw input_error("a timeline has the garbled line " +
                      json_quote(std::string_view(line.what()).substr(0, 60)));
  }
}

std::string label_of(const trace_event& event) {
  switch (event.kind) {
    case event_kind::copy_to_device:
      return fmt::format("copy to the device, {} bytes", event.bytes);
    case event_kind::copy_to_host:
      return fmt::format("copy to the host, {} bytes", event.bytes);
    case event_kind::other_copy:
      return fmt::format("copy, {} bytes", event.bytes);
    case event_kind::memset:
      return fmt::format("memset, {} bytes", event.bytes);
    case event_kind::migration:
      return fmt::format("managed pages, {} bytes", event.bytes);
    case event_kind::compilation:
      return "the driver compiles or loads code";
    case event_kind::full_queue:
      return "the launch queue is full";
    case event_kind::overhead:
      return "the tracer's own work";
    case event_kind::block:
      return fmt::format("block {} of {}{}", event.block, event.blocks,
                         event.launch > 0 ? fmt::format(", launch {}", event.launch) : "");
    case event_kind::phase:
      if (event.kept == event.count) return event.name.text();
      return fmt::format("{} (the first {} of {} spans)", event.name.text(), event.kept,
                         event.count);
    default:
      return event.name.text();
  }
}

}  // namespace gpusweep
