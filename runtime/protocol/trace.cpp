#include "protocol/trace.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <stdexcept>

#include "protocol/worker.hpp"

namespace gpusweep {
namespace protocol {
namespace {

// In the order of event_kind. These names and those of the fields are stored, and never change.
const char* const event_kind_names[] = {
    "phase",          "call",         "wait",        "kernel",     "more_kernels",
    "copy_to_device", "copy_to_host", "other_copy",  "memset",     "block",
    "range",          "migration",    "compilation", "full_queue", "overhead"};

const char* const place_field = "place";

struct event_field {
  const char* name;
  std::int64_t (*get)(const trace_event&);
  void (*set)(trace_event&, std::int64_t);
};

template <class Value, Value trace_event::* Member>
event_field field_of(const char* name) {
  return {name, [](const trace_event& of) { return static_cast<std::int64_t>(of.*Member); },
          [](trace_event& of, std::int64_t number) { of.*Member = static_cast<Value>(number); }};
}

const std::vector<event_field>& event_fields() {
  using wide = std::int64_t;
  using narrow = std::int32_t;
  // Never destroyed, since a traced process writes its trace in an exit handler.
  static const auto* const all =
      new std::vector<event_field>{field_of<wide, &trace_event::start_ns>("start_ns"),
                                   field_of<wide, &trace_event::end_ns>("end_ns"),
                                   field_of<wide, &trace_event::thread>("thread"),
                                   field_of<wide, &trace_event::stream>("stream"),
                                   field_of<wide, &trace_event::bytes>("bytes"),
                                   field_of<wide, &trace_event::blocks>("blocks"),
                                   field_of<wide, &trace_event::block>("block"),
                                   field_of<wide, &trace_event::launch>("launch"),
                                   field_of<wide, &trace_event::sm>("sm"),
                                   field_of<wide, &trace_event::count>("count"),
                                   field_of<wide, &trace_event::kept>("kept"),
                                   field_of<wide, &trace_event::request>("request"),
                                   field_of<wide, &trace_event::awaited>("awaited"),
                                   field_of<narrow, &trace_event::process>("process"),
                                   field_of<narrow, &trace_event::device>("device"),
                                   field_of<narrow, &trace_event::threads>("threads"),
                                   field_of<stream_kind, &trace_event::stream_is>("stream_is"),
                                   field_of<host_memory, &trace_event::memory>("memory")};
  return *all;
}

trace_event parse_event(const std::string& line) {
  const message words = decode(line);
  const auto* kind = std::find(std::begin(event_kind_names), std::end(event_kind_names), words[0]);
  if (kind == std::end(event_kind_names) || words.size() < 2) throw std::invalid_argument(line);
  trace_event event(static_cast<event_kind>(kind - std::begin(event_kind_names)), words[1], 0, 0);
  for (std::size_t i = 2; i < words.size(); ++i) {
    const std::size_t equals = words[i].find('=');
    if (equals == std::string::npos || equals + 1 == words[i].size())
      throw std::invalid_argument(line);
    if (words[i].compare(0, equals, place_field) == 0) {
      event.place = words[i].substr(equals + 1);
      continue;
    }
    char* end = nullptr;
    const std::int64_t number = std::strtoll(&words[i][equals + 1], &end, 10);
    if (*end != '\0') throw std::invalid_argument(line);
    for (const event_field& field : event_fields()) {
      if (words[i].compare(0, equals, field.name) == 0) field.set(event, number);
    }
  }
  return event;
}

}  // namespace

event_kind kind_of_call(const std::string& function) {
  return function.find("Synchronize") != std::string::npos ? event_kind::wait : event_kind::call;
}

std::string text_of(const trace& recorded) {
  std::string text = encode({trace_heading, recorded.failure});
  for (const trace_event& event : recorded.events) {
    message words = {event_kind_names[static_cast<std::size_t>(event.kind)], event.name.text()};
    for (const event_field& field : event_fields()) {
      if (field.get(event) != 0)
        words.push_back(field.name + ('=' + std::to_string(field.get(event))));
    }
    if (!event.place.empty()) words.push_back(place_field + ('=' + event.place.text()));
    text += encode(words);
  }
  return text;
}

trace parse_trace(const std::string& text) {
  std::istringstream lines(text);
  std::string line;
  std::getline(lines, line);
  const message heading = decode(line);
  if (heading.size() < 2 || heading[0] != trace_heading) throw std::invalid_argument(line);
  trace parsed = {{}, heading[1]};
  while (std::getline(lines, line)) parsed.events.push_back(parse_event(line));
  return parsed;
}

}  // namespace protocol
}  // namespace gpusweep
