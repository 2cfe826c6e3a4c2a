#pragma once

#include <zlib.h>

#include "base/error.hpp"
#include "exchange/traces/trace_file.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace gpusweep::test::trace_files {

inline std::vector<trace_event> events_of(const trace_file& file, event_kind kind) {
  std::vector<trace_event> found;
  std::ranges::copy_if(file.recorded.events, std::back_inserter(found),
                       [&](const trace_event& each) { return each.kind == kind; });
  return found;
}

inline trace_event only_event(const trace_file& file, event_kind kind) {
  const std::vector<trace_event> found = events_of(file, kind);
  REQUIRE(found.size() == 1);
  return found.front();
}

inline trace_event call_with(const trace_file& file, std::int64_t request, int process = 0) {
  const auto found = std::ranges::find_if(file.recorded.events, [&](const trace_event& each) {
    return each.is_on_host() && each.request == request &&
           (process == 0 || each.process == process);
  });
  REQUIRE(found != file.recorded.events.end());
  return *found;
}

inline std::int64_t summed_ns(const std::vector<trace_event>& events) {
  std::int64_t sum = 0;
  for (const trace_event& each : events) sum += each.duration_ns();
  return sum;
}

inline void write_gzipped(const fs::path& file, const std::string& bytes) {
  gzFile out = gzopen(file.c_str(), "wb");
  REQUIRE(out != nullptr);
  gzwrite(out, bytes.data(), static_cast<unsigned>(bytes.size()));
  gzclose(out);
}

// Without the file's name, which it must start with.
inline std::string trace_refusal(const fs::path& file) {
  try {
    read_trace_file(file);
  } catch (const input_error& error) {
    const std::string message = error.what();
    REQUIRE(message.starts_with(file.string() + ": "));
    return message.substr(file.string().size() + 2);
  }
  return "it was read";
}

}  // namespace gpusweep::test::trace_files
