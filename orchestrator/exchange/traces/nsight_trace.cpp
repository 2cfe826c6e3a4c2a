// The database that `nsys export --type sqlite` writes. A table exists only if it has rows.
#include <fmt/format.h>

#include "base/error.hpp"
#include "base/system/files.hpp"
#include "exchange/traces/call_index.hpp"
#include "exchange/traces/cupti_terms.hpp"
#include "exchange/traces/enclosing_scopes.hpp"
#include "exchange/traces/nsight_columns.hpp"
#include "exchange/traces/nsight_names.hpp"
#include "exchange/traces/nsight_target_info.hpp"
#include "exchange/traces/nsight_waits.hpp"
#include "exchange/traces/readers.hpp"
#include "exchange/traces/recording.hpp"
#include "exchange/traces/stream_table.hpp"

namespace gpusweep::traces {
namespace {

// NOLINTBEGIN(performance-enum-size): a column may hold any number
enum class nsight_copy : std::int64_t {
  host_to_device = 1,
  device_to_host = 2,
  host_to_array = 3,
  array_to_host = 4,
  managed_to_device = 11,
  managed_to_host = 12,
  managed_between_devices = 13
};
enum class nsight_memory : std::int64_t { pageable = 0, pinned = 1 };
enum class nsight_migration_cause : std::int64_t { user = 1 };
enum class nsight_event_class : std::int64_t { backtrace = 67, jit = 102 };
enum class nsight_nvtx : std::int64_t { push_pop = 59 };
// NOLINTEND(performance-enum-size)

event_kind kind_of_nsight_copy(nsight_copy kind) {
  switch (kind) {
    case nsight_copy::host_to_device:
    case nsight_copy::host_to_array:
    case nsight_copy::managed_to_device:
      return event_kind::copy_to_device;
    case nsight_copy::device_to_host:
    case nsight_copy::array_to_host:
    case nsight_copy::managed_to_host:
      return event_kind::copy_to_host;
    default:
      return event_kind::other_copy;
  }
}

host_memory host_memory_of(nsight_memory from, nsight_memory to) {
  if (from == nsight_memory::pageable || to == nsight_memory::pageable)
    return host_memory::pageable;
  if (from == nsight_memory::pinned || to == nsight_memory::pinned) return host_memory::pinned;
  return host_memory::unknown;
}

class nsight_reader {
 public:
  nsight_reader(const std::filesystem::path& path, std::size_t most_events)
      : database_(path), names_(database_), recording_(most_events) {}

  trace_file read() {
    if (!database_.has("StringIds"))
      throw input_error(
          "this database is no export of Nsight Systems: it lacks the table StringIds");
    read_nsight_streams(database_, streams_);
    read_calls();
    read_kernels();
    read_graphs();
    read_copies();
    read_memsets();
    read_page_faults();
    read_overheads("CUPTI_ACTIVITY_KIND_OVERHEAD");
    read_overheads("PROFILER_OVERHEAD");
    read_ranges();
    return finish();
  }

 private:
  // `wanted` starts with "start" and "end". `describe` reads the other columns, and gives the event
  // if the row is one.
  template <class Describe>
  void each_event(const std::string& table, foreign_database::columns wanted,
                  const Describe& describe) {
    database_.each(table, wanted, [&](sql_row& row) {
      const std::optional<std::int64_t> start = row.maybe_integer();
      const std::optional<std::int64_t> end = row.maybe_integer();
      if (!start || !end) throw input_error("it has no `start` or no `end`");
      std::optional<trace_event> event = describe(row);
      if (!event) return;
      set_times(*event, *start, *end);
      recording_.add(*event);
    });
  }

  // Names repeat, so each is worked out and interned once.
  template <class Name>
  auto remembering(Name name) {
    return [this, name,
            known = std::unordered_map<std::int64_t, trace_event>()](std::int64_t id) mutable {
      auto found = known.find(id);
      if (found == known.end()) found = known.emplace(id, name(names_.text(id))).first;
      return found->second;
    };
  }

  trace_event from(const nsight_origin& asked, trace_event work) {
    work.process = asked.stream.process;
    work.device = asked.device;
    work.request = asked.request;
    streams_.put_work_on(asked.stream, work);
    return work;
  }

  // The table has the driver's calls too. A backtrace has a row of its own, which repeats its call.
  void read_calls() {
    auto named = remembering(call_named);
    each_event("CUPTI_ACTIVITY_KIND_RUNTIME",
               {"start", "end", "eventClass", "nameId", "globalTid", "correlationId"},
               [&](sql_row& row) -> std::optional<trace_event> {
                 if (enum_in<nsight_event_class>(row) == nsight_event_class::backtrace) return {};
                 trace_event call = named(id_in(row));
                 put_on_thread(row.integer(), call);
                 call.request = std::max<std::int64_t>(row.integer(), 0);
                 return call;
               });
  }

  void read_backtraces(const call_index& calls) {
    if (!database_.has("CUDA_CALLCHAINS")) return;
    database_.each("CUPTI_ACTIVITY_KIND_RUNTIME", {"callchainId", "globalTid", "correlationId"},
                   [&](sql_row& row) {
                     const std::optional<std::int64_t> backtrace = row.maybe_integer();
                     if (!backtrace) return;
                     const std::int32_t process = process_in(row.integer());
                     calls.each(process, row.integer(), [&](trace_event& call) {
                       if (call.place.empty()) call.place = names_.place_of(*backtrace);
                     });
                   });
  }

  void read_kernels() {
    auto named = remembering(kernel_named);
    each_event(
        "CUPTI_ACTIVITY_KIND_KERNEL",
        {"start", "end", "globalPid", "deviceId", "contextId", "streamId", "correlationId",
         "demangledName", "shortName", "gridX", "gridY", "gridZ", "blockX", "blockY", "blockZ"},
        [&](sql_row& row) {
          const nsight_origin asked = origin_in(row);
          const std::optional<std::int64_t> whole_name = row.maybe_integer();
          trace_event kernel = from(asked, named(whole_name.value_or(id_in(row))));
          const launch_extent grid{row.integer(), row.integer(), row.integer()};
          set_launch(kernel, grid, {row.integer(), row.integer(), row.integer()});
          return kernel;
        });
  }

  // By default Nsight Systems records a graph's launch as a whole, and not its kernels.
  void read_graphs() {
    each_event("CUPTI_ACTIVITY_KIND_GRAPH_TRACE",
               {"start", "end", "globalPid", "deviceId", "contextId", "streamId", "correlationId",
                "graphId"},
               [&](sql_row& row) {
                 const nsight_origin asked = origin_in(row);
                 return from(asked, kernel_named(fmt::format("graph {}", row.integer())));
               });
  }

  void read_copies() {
    each_event("CUPTI_ACTIVITY_KIND_MEMCPY",
               {"start", "end", "globalPid", "deviceId", "contextId", "streamId", "correlationId",
                "bytes", "copyKind", "srcKind", "dstKind", "migrationCause"},
               [&](sql_row& row) { return copy_in(row); });
  }

  trace_event copy_in(sql_row& row) {
    nsight_origin asked = origin_in(row);
    trace_event copy(event_kind::other_copy, {}, 0, 0);
    copy.bytes = checked_bytes(row.integer());
    const auto kind = enum_in<nsight_copy>(row);
    const auto source = enum_in<nsight_memory>(row);
    const auto destination = enum_in<nsight_memory>(row);
    copy.kind = kind_of_nsight_copy(kind);
    if (kind < nsight_copy::managed_to_device || kind > nsight_copy::managed_between_devices) {
      copy.memory = host_memory_of(source, destination);
      return from(asked, copy);
    }
    // The cause that Nsight Systems calls a prefetch is the driver's guess. The program's is
    // `user`.
    if (enum_in<nsight_migration_cause>(row) != nsight_migration_cause::user)
      copy.kind = event_kind::migration;
    if (copy.kind == event_kind::migration || asked.stream.id == 0) asked.stream.id = -1;
    return from(asked, copy);
  }

  void read_memsets() {
    each_event("CUPTI_ACTIVITY_KIND_MEMSET",
               {"start", "end", "globalPid", "deviceId", "contextId", "streamId", "correlationId",
                "bytes"},
               [&](sql_row& row) {
                 trace_event memset = from(origin_in(row), {event_kind::memset, {}, 0, 0});
                 memset.bytes = checked_bytes(row.integer());
                 return memset;
               });
  }

  void read_page_faults() {
    const auto named = [](interned_text name) {
      return [name](sql_row& row) {
        trace_event fault(event_kind::migration, name, 0, 0);
        fault.process = process_in(row.integer());
        fault.device = checked_id(row.integer(), "device");
        return fault;
      };
    };
    each_event("CUDA_UM_GPU_PAGE_FAULT_EVENTS", {"start", "end", "globalPid", "deviceId"},
               named("page fault on the device"));
    // These have no end.
    each_event("CUDA_UM_CPU_PAGE_FAULT_EVENTS", {"start", "start", "globalPid", "deviceId"},
               named("page fault on the host"));
  }

  void read_overheads(const std::string& table) {
    auto named = remembering(overhead_named);
    each_event(table, {"start", "end", "nameId", "globalTid", "correlationId", "eventClass"},
               [&](sql_row& row) {
                 trace_event overhead = named(id_in(row));
                 put_on_thread(row.integer(), overhead);
                 overhead.request = std::max<std::int64_t>(row.integer(), 0);
                 if (enum_in<nsight_event_class>(row) == nsight_event_class::jit)
                   overhead.kind = event_kind::compilation;
                 return overhead;
               });
  }

  // The table also has marks, ranges that aren't a thread's, and ranges that were never closed.
  void read_ranges() {
    database_.each("NVTX_EVENTS", {"eventType", "start", "end", "globalTid", "textId", "text"},
                   [&](sql_row& row) {
                     if (enum_in<nsight_nvtx>(row) != nsight_nvtx::push_pop) return;
                     const std::int64_t start = row.integer();
                     const std::optional<std::int64_t> end = row.maybe_integer();
                     if (!end) return;
                     trace_event range(event_kind::range, {}, 0, 0);
                     set_times(range, start, *end);
                     if (recording_.leaves_out(start)) return;
                     put_on_thread(row.integer(), range);
                     const std::int64_t registered = id_in(row);
                     const std::string text = row.text();
                     range.name = nvtx_range_name(text.empty() ? names_.text(registered) : text);
                     recording_.add(range);
                   });
  }

  trace_file finish() {
    trace_file file;
    file.tool = "Nsight Systems";
    std::vector<trace_event>& events = file.recorded.events = recording_.take_events();
    const call_index calls(events);
    read_nsight_waits(database_, calls, streams_);
    read_backtraces(calls);
    enclosing_scopes ranges(events.size());
    for (const trace_event& each : events) {
      if (each.kind == event_kind::range) ranges.add(scope_role::location, each);
    }
    std::move(ranges).place_calls(events);

    file.facts = read_nsight_facts(database_, busiest_device(events));
    recording_.finish(file, read_nsight_epoch_ns(database_));
    return file;
  }

  foreign_database database_;
  nsight_names names_;
  recording recording_;
  stream_table streams_;
};

}  // namespace

trace_file read_nsight_trace(const std::filesystem::path& database, std::size_t most_events) {
  if (is_our_database(database))
    throw input_error("this is gpusweep's own database, and no export of Nsight Systems");
  return nsight_reader(database, most_events).read();
}

}  // namespace gpusweep::traces
