// The columns that many tables of Nsight Systems' export share. What takes a row reads its next
// ones.
#pragma once

#include <algorithm>

#include "exchange/traces/cupti_terms.hpp"
#include "exchange/traces/stream_table.hpp"
#include "store/connection.hpp"

namespace gpusweep::traces {

// An `Enum` has the numbers of one of the export's ENUM_ tables, which old releases use but don't
// write.
template <class Enum>
Enum enum_in(sql_row& row) {
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): only some values have names
  return static_cast<Enum>(row.maybe_integer().value_or(-1));
}

inline std::int64_t id_in(sql_row& row) {
  return row.maybe_integer().value_or(-1);
}

// A global id has 24 bits for the thread, and above those 24 for the process.
inline constexpr std::int64_t ids_in_global_id = std::int64_t{1} << 24U;

inline std::int32_t process_in(std::int64_t global_id) {
  return static_cast<std::int32_t>(std::max<std::int64_t>(global_id, 0) / ids_in_global_id %
                                   ids_in_global_id);
}

inline void put_on_thread(std::int64_t global_id, trace_event& event) {
  event.process = process_in(global_id);
  event.thread = std::max<std::int64_t>(global_id, 0) % ids_in_global_id;
}

// The columns globalPid, deviceId, contextId, streamId and correlationId.
struct nsight_origin {
  cupti_stream stream;
  std::int32_t device;
  std::int64_t request;
};

inline nsight_origin origin_in(sql_row& row) {
  const std::int32_t process = process_in(row.integer());
  const std::int32_t device = checked_id(row.integer(), "device");
  const std::int64_t context = row.integer();
  const cupti_stream stream{process, context, id_in(row)};
  return {stream, device, std::max<std::int64_t>(row.integer(), 0)};
}

}  // namespace gpusweep::traces
