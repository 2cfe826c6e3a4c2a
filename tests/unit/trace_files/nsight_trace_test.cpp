#include <fmt/format.h>

#include "base/text.hpp"
#include "store/database.hpp"
#include "support/trace_files.hpp"

namespace gpusweep::test::trace_files {
namespace {

// In the statements, $P is the global id of process 50 on machine 1, and $Q that of process 60.
class nsight_export {
 public:
  explicit nsight_export(const std::string& statements) {
    connection(path(), true)
        .script(R"(
      PRAGMA synchronous = OFF;
      CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
      INSERT INTO StringIds VALUES (1, 'cudaLaunchKernel_v7000'), (2, 'cuStreamSynchronize_ptsz'),
        (3, 'cudaEventRecord_v3020'), (4, 'cudaStreamWaitEvent_v3020'),
        (5, 'cudaEventSynchronize_v3020'), (6, 'void blur<3>(float *)'), (7, 'blur');
      CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME
        (start, end, globalTid, correlationId, nameId, eventClass, callchainId);)" +
                replace_all(replace_all(statements, "$P", "((1 << 48) + (50 << 24))"), "$Q",
                            "((1 << 48) + (60 << 24))"));
  }

  [[nodiscard]] fs::path path() const { return folder_.path("report 100%?#.sqlite"); }
  [[nodiscard]] const temporary_directory& folder() const { return folder_; }
  [[nodiscard]] trace_file read() const { return read_trace_file(path()); }

 private:
  temporary_directory folder_;
};

const char* const nsight_launch = R"(
  INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES
    (1000, 1400, $P + 51, 9, 1, 0, NULL), (1500, 3000, $P + 51, 10, 2, 1, NULL);
  CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, contextId, streamId, correlationId,
    globalPid, demangledName, shortName, gridX, gridY, gridZ, blockX, blockY, blockZ);
  INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (1600, 2900, 1, 2, 15, 9, $P, 6, 7, 2, 3, 4, 8, 8, 2);
)";

}  // namespace

TEST_CASE("an export of Nsight Systems gives calls, kernels, graphs and the device's facts") {
  const trace_file file = nsight_export(std::string(nsight_launch) + R"(
    CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE
      (start, end, deviceId, contextId, streamId, correlationId, globalPid, graphId);
    INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (4000, 4500, 1, 2, 16, 11, $P, 3);
    CREATE TABLE TARGET_INFO_CUDA_CONTEXT_INFO (nullStreamId, processId, contextId);
    INSERT INTO TARGET_INFO_CUDA_CONTEXT_INFO VALUES (15, 50, 2);
    CREATE TABLE TARGET_INFO_CUDA_STREAM (streamId, processId, contextId, flag);
    INSERT INTO TARGET_INFO_CUDA_STREAM VALUES (16, 60, 2, 2), (16, 50, 2, 1);
    CREATE TABLE TARGET_INFO_GPU (id, name, smCount, maxWarpsPerSm);
    INSERT INTO TARGET_INFO_GPU VALUES (3, 'Busy', 16, 48), (1, 'Idle', 2, 64);
    CREATE TABLE TARGET_INFO_CUDA_DEVICE (gpuId, cudaId, pid);
    INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (3, 1, 50), (1, 1, 60);
    CREATE TABLE TARGET_INFO_SESSION_START_TIME (utcEpochNs);
    INSERT INTO TARGET_INFO_SESSION_START_TIME VALUES (1700000000250000000);)")
                              .read();
  CHECK(file.end_ns == 3500);
  CHECK(file.started_at == "2023-11-14T22:13:20.250Z");
  CHECK(file.facts == fact_map{{"device", "Busy"}, {"sm_count", "16"}, {"threads_per_sm", "1536"}});
  const trace_event call = only_event(file, event_kind::call);
  CHECK(call.name.text() == "cudaLaunchKernel");
  CHECK(std::tuple(call.start_ns, call.end_ns, call.process, call.thread, call.request) ==
        std::tuple(0, 400, 50, 51, 9));
  CHECK(only_event(file, event_kind::wait).name.text() == "cuStreamSynchronize");
  const std::vector<trace_event> kernels = events_of(file, event_kind::kernel);
  REQUIRE(kernels.size() == 2);
  const trace_event& blur = kernels[0];
  CHECK(blur.name.text() == "void blur<3>(float *)");
  CHECK(std::tuple(blur.start_ns, blur.process, blur.device, blur.request) ==
        std::tuple(600, 50, 1, 9));
  CHECK(std::tuple(blur.blocks, blur.threads, blur.stream) == std::tuple(24, 128, 15));
  CHECK(blur.stream_is == stream_kind::legacy);
  CHECK(kernels[1].name.text() == "graph 3");
  CHECK(kernels[1].request == 11);
  CHECK(kernels[1].stream_is == stream_kind::blocking);
}

TEST_CASE("Nsight Systems' copies are told from migrations, and a prefetch is a copy") {
  const trace_file file = nsight_export(R"(
    CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY
      (start, end, globalPid, streamId, bytes, copyKind, srcKind, dstKind, migrationCause);
    INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES
      (1, 2, $P, 9, 10, 1, 0, 2, NULL), (2, 3, $P, 9, 20, 2, 2, 1, NULL),
      (3, 4, $P, 9, 30, 8, 2, 2, NULL), (4, 5, $P, 0, 40, 11, 0, 0, 1),
      (5, 6, $P, 0, 50, 11, 0, 0, 3), (6, 7, $P, 9, 60, 12, NULL, NULL, 2);
    CREATE TABLE CUPTI_ACTIVITY_KIND_MEMSET (start, end, globalPid, streamId, bytes);
    INSERT INTO CUPTI_ACTIVITY_KIND_MEMSET VALUES (7, 8, $P, 9, 70);
    CREATE TABLE CUDA_UM_GPU_PAGE_FAULT_EVENTS (start, end, globalPid, deviceId);
    INSERT INTO CUDA_UM_GPU_PAGE_FAULT_EVENTS VALUES (8, 9, $P, 0);
    CREATE TABLE CUDA_UM_CPU_PAGE_FAULT_EVENTS (start, globalPid);
    INSERT INTO CUDA_UM_CPU_PAGE_FAULT_EVENTS VALUES (9, $P);)")
                              .read();

  std::vector<std::tuple<event_kind, host_memory, std::int64_t, std::int64_t>> found;
  for (const trace_event& each : file.recorded.events) {
    found.emplace_back(each.kind, each.memory, each.bytes, each.stream);
    CHECK(each.process == 50);
  }
  const host_memory unknown = host_memory::unknown;
  CHECK(found == decltype(found){{event_kind::copy_to_device, host_memory::pageable, 10, 9},
                                 {event_kind::copy_to_host, host_memory::pinned, 20, 9},
                                 {event_kind::other_copy, unknown, 30, 9},
                                 {event_kind::copy_to_device, unknown, 40, 0},
                                 {event_kind::migration, unknown, 50, 0},
                                 {event_kind::migration, unknown, 60, 0},
                                 {event_kind::memset, unknown, 70, 9},
                                 {event_kind::migration, unknown, 0, 0},
                                 {event_kind::migration, unknown, 0, 0}});
}

TEST_CASE("a wait in Nsight Systems is for its process's last record of the event") {
  const std::string without_ids = R"(
    ALTER TABLE CUPTI_ACTIVITY_KIND_CUDA_EVENT RENAME eventSyncId TO other;
    ALTER TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION RENAME eventSyncId TO other;)";
  const bool is_old = GENERATE(false, true);
  const trace_file file = nsight_export(R"(
    INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId, nameId) VALUES
      (1, 2, $P, 1, 3), (2, 3, $P, 2, 3), (3, 4, $P, 3, 4), (4, 5, $P, 4, 3), (5, 6, $P, 5, 5),
      (6, 7, $P, 6, 2), (7, 8, $Q, 5, 5);
    CREATE TABLE CUPTI_ACTIVITY_KIND_CUDA_EVENT
      (globalPid, streamId, correlationId, eventId, eventSyncId);
    INSERT INTO CUPTI_ACTIVITY_KIND_CUDA_EVENT VALUES
      ($P, 14, 4, 8, 102), ($P, 13, 1, 8, 100), ($P, 13, 2, 9, 101);
    CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION
      (globalPid, streamId, correlationId, syncType, eventId, eventSyncId);
    INSERT INTO CUPTI_ACTIVITY_KIND_SYNCHRONIZATION VALUES
      ($P, 14, 3, 2, 8, 100), ($P, 4294967295, 5, 1, 8, 102), ($P, 13, 6, 3, 4294967295, NULL),
      ($Q, 4294967295, 5, 1, 8, 102);)" +
                                        (is_old ? without_ids : ""))
                              .read();
  std::vector<std::pair<std::int64_t, std::int64_t>> found;
  found.reserve(file.recorded.events.size());
  for (const trace_event& each : file.recorded.events)
    found.emplace_back(each.stream, each.awaited);
  CHECK(found == decltype(found){{13, 0}, {13, 0}, {14, 1}, {14, 0}, {0, 4}, {13, 0}, {0, 0}});
}

TEST_CASE("a call in Nsight Systems is placed by its backtrace, or else by its innermost range") {
  const trace_file file = nsight_export(R"(
    INSERT INTO StringIds VALUES (20, '0x7f01'), (21, '/usr/lib/libcuda.so.1'),
      (22, '__cudart512'), (23, '/home/me/app'), (24, 'cudaError cudaLaunchKernel<char>(char*)'),
      (25, 'fx::step(std::function<void (int)>) const'), (26, 'main'), (27, '[Max depth]'),
      (28, 'frame');
    CREATE TABLE CUDA_CALLCHAINS (id, stackDepth, symbol, module);
    INSERT INTO CUDA_CALLCHAINS VALUES (1, 4, 26, 23), (1, 0, 20, 21), (1, 1, 22, 23),
      (1, 2, 24, 23), (1, 3, 25, 23), (2, 0, 20, 21), (2, 1, 27, 27), (3, 0, 20, 23);
    INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES
      (19, 26, $P + 51, 1, 1, 67, 1), (20, 25, $P + 51, 1, 1, 0, NULL),
      (30, 35, $P + 51, 2, 1, 0, 2), (50, 55, $P + 51, 3, 1, 0, NULL),
      (30, 35, $Q + 51, 1, 1, 0, NULL), (60, 65, $P + 51, 4, 1, 0, 3);
    CREATE TABLE NVTX_EVENTS (start, end, eventType, globalTid, text, textId);
    INSERT INTO NVTX_EVENTS VALUES (10, 90, 59, $P + 51, NULL, 28),
      (15, 40, 59, $P + 51, 'aten::add, seq = 4, op_id = 17', NULL),
      (45, NULL, 34, $P + 51, 'a mark', NULL), (46, NULL, 59, $P + 51, 'never closed', NULL),
      (47, 58, 60, $P + 51, 'of no thread', NULL);)")
                              .read();
  CHECK(events_of(file, event_kind::call).size() == 5);
  CHECK(events_of(file, event_kind::range).size() == 2);
  CHECK(call_with(file, 1, 50).place.text() == "fx::step in app");
  CHECK(call_with(file, 2).place.text() == "aten::add");
  CHECK(call_with(file, 3).place.text() == "frame");
  CHECK(call_with(file, 4).place.text() == "0x7f01 in app");
  CHECK(call_with(file, 1, 60).place.empty());
}

TEST_CASE("Nsight Systems' overheads are a full queue, a compilation or its own work") {
  const trace_file file = nsight_export(R"(
    INSERT INTO StringIds VALUES (20, 'Command Buffer Full'),
      (21, 'Runtime Triggered Module Loading'), (22, 'CUDA profiling data flush overhead');
    CREATE TABLE CUPTI_ACTIVITY_KIND_OVERHEAD (start, end, globalTid, correlationId, nameId);
    INSERT INTO CUPTI_ACTIVITY_KIND_OVERHEAD VALUES (1, 5, $P + 51, 8, 20), (6, 9, $P + 51, 9, 21);
    CREATE TABLE PROFILER_OVERHEAD (start, end, globalTid, nameId);
    INSERT INTO PROFILER_OVERHEAD VALUES (10, 20, $P + 52, 22);)")
                              .read();
  const trace_event full = only_event(file, event_kind::full_queue);
  CHECK(std::tuple(full.process, full.thread, full.request) == std::tuple(50, 51, 8));
  CHECK(only_event(file, event_kind::compilation).request == 9);
  CHECK(only_event(file, event_kind::overhead).thread == 52);
}

TEST_CASE("past the limit, an export's earliest events are kept whichever table has them") {
  const nsight_export made(std::string(nsight_launch) + R"(
    INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME (start, end, nameId) VALUES (5000, 5001, 1);)");
  const trace_file file = read_trace_file(made.path(), 3);
  CHECK(file.left_out == 1);
  CHECK(file.end_ns == 4000);
  CHECK(only_event(file, event_kind::kernel).start_ns == 600);
}

TEST_CASE("reading an export leaves it and its folder as they were, also when it is gzipped") {
  const nsight_export made(std::string(nsight_launch) + "PRAGMA journal_mode = WAL;");
  const std::string before = read(made.path());
  write_gzipped(made.folder().path("zipped"), before);
  const auto changed = fs::last_write_time(made.folder().path());
  CHECK(made.read().recorded.events.size() == 3);
  CHECK(read_trace_file(made.folder().path("zipped")).recorded.events.size() == 3);
  const bool is_untouched =
      read(made.path()) == before && fs::last_write_time(made.folder().path()) == changed;
  CHECK(is_untouched);
}

TEST_CASE("an export without CUDA's tables is read, and is empty") {
  const trace_file file = nsight_export("DROP TABLE CUPTI_ACTIVITY_KIND_RUNTIME").read();
  CHECK(file.recorded.events.empty());
  CHECK(file.end_ns == 0);
}

TEST_CASE("a foreign, cut or garbled database is refused, with the cause") {
  const auto refusal = [](const std::string& change) {
    return trace_refusal(nsight_export(nsight_launch + change).path());
  };
  CHECK_THAT(refusal("DROP TABLE StringIds"), has_text("is no export of Nsight Systems"));
  CHECK(refusal("UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET end = NULL WHERE rowid = 2") ==
        "row 2 of CUPTI_ACTIVITY_KIND_RUNTIME: it has no `start` or no `end`");
  CHECK_THAT(refusal("UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET end = 1e300"),
             has_text("row 1 of CUPTI_ACTIVITY_KIND_KERNEL: 9223372036854775807 is no possible"));
  CHECK_THAT(refusal("UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET gridY = -3"),
             has_text("-3 is no possible size of this grid"));

  const nsight_export made(nsight_launch);
  const temporary_directory& folder = made.folder();
  std::string bytes = read(made.path());
  folder.write("cut", bytes.substr(0, bytes.size() - 1));
  CHECK(trace_refusal(folder.path("cut")) ==
        fmt::format("the database is cut short: it has {} of its {} bytes", bytes.size() - 1,
                    bytes.size()));
  std::fill(bytes.end() - 4096, bytes.end(), 'x');
  folder.write("garbled", bytes);
  CHECK_THAT(trace_refusal(folder.path("garbled")),
             has_text("CUPTI_ACTIVITY_KIND_KERNEL: the database can't be read"));
  open_for_writing(folder.path("ours.db"));
  CHECK_THAT(trace_refusal(folder.path("ours.db")), has_text("gpusweep's own database"));
}

}  // namespace gpusweep::test::trace_files
