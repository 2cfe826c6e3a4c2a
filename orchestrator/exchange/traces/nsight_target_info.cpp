#include "exchange/traces/nsight_target_info.hpp"

#include "exchange/traces/nsight_columns.hpp"

namespace gpusweep::traces {
namespace {

// NOLINTNEXTLINE(performance-enum-size): a column may hold any number
enum class nsight_stream : std::int64_t { blocking = 1, non_blocking = 2, null = 3 };

}  // namespace

void read_nsight_streams(foreign_database& database, stream_table& streams) {
  const auto stream_in = [](sql_row& row) {
    const std::int32_t process = checked_id(row.integer(), "process");
    const std::int64_t context = row.integer();
    return cupti_stream{process, context, id_in(row)};
  };
  const auto take_null = [&](sql_row& row) {
    streams.describe(stream_in(row), stream_kind::legacy);
  };
  database.each("TARGET_INFO_CUDA_CONTEXT_INFO", {"processId", "contextId", "nullStreamId"},
                take_null);
  database.each("TARGET_INFO_CUDA_NULL_STREAM", {"processId", "contextId", "streamId"}, take_null);
  database.each("TARGET_INFO_CUDA_STREAM", {"processId", "contextId", "streamId", "flag"},
                [&](sql_row& row) {
                  const cupti_stream stream = stream_in(row);
                  const auto flag = enum_in<nsight_stream>(row);
                  if (flag == nsight_stream::blocking)
                    streams.describe(stream, stream_kind::blocking);
                  if (flag == nsight_stream::null) streams.describe(stream, stream_kind::legacy);
                  if (flag == nsight_stream::non_blocking)
                    streams.describe(stream, stream_kind::non_blocking);
                });
}

// CUDA numbers only the devices that a process may see, and the machine numbers all.
fact_map read_nsight_facts(foreign_database& database, const used_device& used) {
  std::optional<std::int64_t> gpu;
  database.each("TARGET_INFO_CUDA_DEVICE", {"pid", "cudaId", "gpuId"}, [&](sql_row& row) {
    if (id_in(row) == used.process && id_in(row) == used.device) gpu = row.maybe_integer();
  });
  fact_map facts;
  database.each("TARGET_INFO_GPU", {"id", "cuDevice", "name", "smCount", "maxWarpsPerSm"},
                [&](sql_row& row) {
                  const std::int64_t id = row.integer();
                  const std::int64_t device = row.maybe_integer().value_or(id);
                  if (gpu ? id != *gpu : device != used.device) return;
                  const std::string name = row.text();
                  const std::int64_t sms = row.integer();
                  facts = device_facts_of(name, sms, 32 * std::int64_t{row.small_integer()});
                });
  database.each("TARGET_INFO_SYSTEM_ENV", {"name", "value"}, [&](sql_row& row) {
    if (row.text() == "Hostname") facts["host"] = row.text();
  });
  return facts;
}

std::int64_t read_nsight_epoch_ns(foreign_database& database) {
  std::int64_t epoch_ns = -1;
  database.each("TARGET_INFO_SESSION_START_TIME", {"utcEpochNs"},
                [&](sql_row& row) { epoch_ns = id_in(row); });
  return epoch_ns;
}

}  // namespace gpusweep::traces
