#include "exchange/traces/nsight_waits.hpp"

#include "exchange/traces/nsight_columns.hpp"
#include "exchange/traces/wait_links.hpp"

namespace gpusweep::traces {
namespace {

// NOLINTNEXTLINE(performance-enum-size): a column may hold any number
enum class nsight_sync : std::int64_t { event = 1, stream_waits_for_event = 2 };

event_use event_use_in(sql_row& row) {
  const nsight_origin asked = origin_in(row);
  return {asked.stream, asked.request, row.integer(), row.integer()};
}

protocol::wait_kind kind_of_nsight_wait(nsight_sync type) {
  using enum protocol::wait_kind;
  if (type == nsight_sync::event) return for_event;
  return type == nsight_sync::stream_waits_for_event ? stream_for_event : for_work;
}

}  // namespace

void read_nsight_waits(foreign_database& database, const call_index& calls, stream_table& streams) {
  wait_links links(calls, streams);
  database.each(
      "CUPTI_ACTIVITY_KIND_CUDA_EVENT",
      {"globalPid", "deviceId", "contextId", "streamId", "correlationId", "eventId", "eventSyncId"},
      [&](sql_row& row) { links.add_record(event_use_in(row)); });
  database.each("CUPTI_ACTIVITY_KIND_SYNCHRONIZATION",
                {"globalPid", "deviceId", "contextId", "streamId", "correlationId", "eventId",
                 "eventSyncId", "syncType"},
                [&](sql_row& row) {
                  const event_use wait = event_use_in(row);
                  links.add_wait(wait, kind_of_nsight_wait(enum_in<nsight_sync>(row)));
                });
}

}  // namespace gpusweep::traces
