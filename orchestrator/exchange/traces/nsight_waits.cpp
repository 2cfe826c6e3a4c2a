#include "exchange/traces/nsight_waits.hpp"

#include "exchange/traces/nsight_columns.hpp"

namespace gpusweep::traces {
namespace {

// NOLINTNEXTLINE(performance-enum-size): a column may hold any number
enum class nsight_sync : std::int64_t { event = 1, stream_waits_for_event = 2 };

// A call of cudaEventRecord. Newer releases number each recording of an event.
struct event_record {
  std::int32_t process;
  std::int64_t event;
  std::int64_t use;
  std::int64_t request;

  auto operator<=>(const event_record&) const = default;
};

// Gives each such call its stream.
std::vector<event_record> read_event_records(foreign_database& database, const call_index& calls,
                                             stream_table& streams) {
  std::vector<event_record> records;
  database.each(
      "CUPTI_ACTIVITY_KIND_CUDA_EVENT",
      {"globalPid", "deviceId", "contextId", "streamId", "correlationId", "eventId", "eventSyncId"},
      [&](sql_row& row) {
        const nsight_origin asked = origin_in(row);
        const event_record record{asked.stream.process, row.integer(), row.integer(),
                                  asked.request};
        if (calls.each(record.process, record.request,
                       [&](trace_event& call) { streams.put_call_on(asked.stream, call); }))
          records.push_back(record);
      });
  std::ranges::sort(records);
  return records;
}

// Requests are numbered in the order of the calls, and a wait is for the last record before it.
std::int64_t awaited_by(const event_record& wait, const std::vector<event_record>& records) {
  const auto after = std::ranges::lower_bound(records, wait);
  if (after == records.begin()) return 0;
  const event_record& last = *std::prev(after);
  const bool is_same =
      last.process == wait.process && last.event == wait.event && last.use == wait.use;
  return is_same ? last.request : 0;
}

}  // namespace

void read_nsight_waits(foreign_database& database, const call_index& calls, stream_table& streams) {
  const std::vector<event_record> records = read_event_records(database, calls, streams);
  database.each("CUPTI_ACTIVITY_KIND_SYNCHRONIZATION",
                {"globalPid", "deviceId", "contextId", "streamId", "correlationId", "eventId",
                 "eventSyncId", "syncType"},
                [&](sql_row& row) {
                  const nsight_origin asked = origin_in(row);
                  const event_record wait{asked.stream.process, row.integer(), row.integer(),
                                          asked.request};
                  const auto type = enum_in<nsight_sync>(row);
                  const bool is_for_event =
                      type == nsight_sync::event || type == nsight_sync::stream_waits_for_event;
                  calls.each(wait.process, wait.request, [&](trace_event& call) {
                    if (type != nsight_sync::event) streams.put_call_on(asked.stream, call);
                    if (is_for_event && may_wait(call)) call.awaited = awaited_by(wait, records);
                  });
                });
}

}  // namespace gpusweep::traces
