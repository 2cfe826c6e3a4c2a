#include "exchange/traces/kineto_event.hpp"

#include <charconv>
#include <cmath>

namespace gpusweep::traces {
namespace {

// Old releases wrote those with capitals.
constexpr std::pair<std::string_view, kineto_category> kineto_categories[] = {
    {"cuda_runtime", kineto_category::call},
    {"cuda_driver", kineto_category::call},
    {"Runtime", kineto_category::call},
    {"kernel", kineto_category::kernel},
    {"Kernel", kineto_category::kernel},
    {"gpu_memcpy", kineto_category::copy},
    {"Memcpy", kineto_category::copy},
    {"gpu_memset", kineto_category::memset},
    {"Memset", kineto_category::memset},
    {"cuda_sync", kineto_category::stream_use},
    {"cuda_event", kineto_category::stream_use},
    {"overhead", kineto_category::overhead},
    {"user_annotation", kineto_category::annotation},
    {"cpu_op", kineto_category::operation},
    {"Operator", kineto_category::operation},
    {"python_function", kineto_category::python_frame},
    {"Trace", kineto_category::whole_trace}};

kineto_category category_named(std::string_view name) {
  for (const auto& [spelling, category] : kineto_categories) {
    if (name == spelling) return category;
  }
  return kineto_category::other;
}

// A double would round microseconds since 1970 to a quarter.
std::optional<std::int64_t> nanoseconds_in(std::string_view microseconds) {
  constexpr std::int64_t most = most_file_time_ns / 1000;
  const char* const start = microseconds.data();
  const char* const end = start + microseconds.size();
  std::uint64_t whole = 0;
  auto [next, error] = std::from_chars(start, end, whole);
  if (error == std::errc() && whole < most) {
    auto ns = static_cast<std::int64_t>(whole) * 1000;
    if (next != end && *next == '.') ++next;
    for (std::int64_t unit = 100; next != end && *next >= '0' && *next <= '9'; unit /= 10)
      ns += (*next++ - '0') * unit;
    if (next == end) return ns;
  }
  // It has a sign or an exponent.
  const std::string text(microseconds);
  char* rest = nullptr;
  const long double value = std::strtold(text.c_str(), &rest);
  if (text.empty() || *rest != '\0' || !(std::abs(value) < most)) return std::nullopt;
  return std::llround(value * 1000);
}

// A tool that has edited the trace may have written 7 as 7.0 or 7e0. What is too large becomes the
// largest number, which no check lets pass.
std::int64_t whole_number(std::string_view text) {
  const char* const start = text.data();
  const char* const end = start + text.size();
  std::int64_t whole = 0;
  if (const auto [next, error] = std::from_chars(start, end, whole);
      error == std::errc() && next == end)
    return whole;
  const double value = std::strtod(std::string(text).c_str(), nullptr);
  return std::abs(value) < 9e18 ? std::llround(value) : std::numeric_limits<std::int64_t>::max();
}

void read_extent(json_scanner& json, launch_extent& extent) {
  if (json.peek() != '[') {
    json.skip();
    return;
  }
  extent.fill(1);
  std::size_t count = 0;
  json.each_element([&] {
    const std::int64_t size = whole_number(json.text());
    if (count < extent.size()) extent.at(count++) = size;
  });
}

void read_argument(json_scanner& json, std::string_view key, kineto_event& event) {
  kineto_event::numbers& has = event.has;
  if (key == "External id" || key == "Python id") {
    has.has_kineto_id = true;
    json.skip();
  } else if (key == "correlation") {
    has.has_kineto_id = true;
    has.correlation = whole_number(json.text());
  } else if (key == "stream") {
    has.stream = whole_number(json.text());
  } else if (key == "device" || key == "inDevice") {
    has.device = whole_number(json.text());
  } else if (key == "context" || key == "inContext") {
    has.context = whole_number(json.text());
  } else if (key == "bytes") {
    has.bytes = whole_number(json.text());
  } else if (key == "grid") {
    read_extent(json, has.grid);
  } else if (key == "block") {
    read_extent(json, has.block);
  } else if (key == "wait_on_cuda_event_record_corr_id") {
    has.awaited = whole_number(json.text());
  } else if (key == "wait_on_stream") {
    has.awaited_stream = whole_number(json.text());
  } else if (key == "Call stack") {
    event.call_stack = json.text();
  } else {
    json.skip();
  }
}

}  // namespace

std::int64_t number_in(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_of("-0123456789"), text.size()));
  std::int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

void kineto_event::read(json_scanner& json) {
  category = kineto_category::other;
  name.clear();
  call_stack.clear();
  has = {};
  bool has_duration = false;
  json.each_member([&](std::string_view key) {
    if (key == "ph") {
      has_duration = json.text() == "X";
    } else if (key == "cat") {
      category = category_named(json.text());
    } else if (key == "name") {
      name = json.text();
    } else if (key == "pid") {
      has.pid = number_in(json.text());
    } else if (key == "tid") {
      has.tid = number_in(json.text());
    } else if (key == "ts") {
      has.start_ns = nanoseconds_in(json.text());
    } else if (key == "dur") {
      has.duration_ns = nanoseconds_in(json.text());
    } else if (key == "args" && json.peek() == '{') {
      json.each_member([&](std::string_view argument) { read_argument(json, argument, *this); });
    } else {
      json.skip();
    }
  });
  if (!has_duration) category = kineto_category::other;
}

}  // namespace gpusweep::traces
