#pragma once

#include "exchange/traces/call_index.hpp"
#include "exchange/traces/stream_table.hpp"
#include "protocol/records.hpp"

namespace gpusweep::traces {

// What CUPTI says of a call that records an event, or waits.
struct event_use {
  cupti_stream stream;
  std::int64_t request = 0;
  std::int64_t event = 0;
  std::int64_t use = 0;  // newer releases number each recording of an event
};

// Gives those calls their stream, and the record that each waits for. `streams` must know all work.
class wait_links {
 public:
  wait_links(const call_index& calls, stream_table& streams) : calls_(&calls), streams_(&streams) {}

  // All of these come before the first wait.
  void add_record(const event_use& record);

  void add_wait(const event_use& wait, protocol::wait_kind kind);

 private:
  struct recording {
    std::int32_t process;
    std::int64_t event;
    std::int64_t use;
    std::int64_t request;

    auto operator<=>(const recording&) const = default;
  };

  [[nodiscard]] std::int64_t awaited_by(const recording& wait) const;

  const call_index* calls_;
  stream_table* streams_;
  std::vector<recording> records_;
  bool is_sorted_ = false;
};

}  // namespace gpusweep::traces
