#include <fmt/format.h>
#include <fstream>

#include "base/text.hpp"
#include "support/trace_files.hpp"

namespace gpusweep::test::trace_files {
namespace {

// Times are in microseconds. `who` has the pid and the tid.
std::string chrome_event(const std::string& category, const std::string& name,
                         const std::string& start, const std::string& duration,
                         const std::string& arguments = R"("External id": 1)",
                         const std::string& who = R"("pid": 50, "tid": 51)") {
  return fmt::format(
      R"({{"ph": "X", "cat": "{}", "name": "{}", {}, "ts": {}, "dur": {}, "args": {{{}}}}})",
      category, name, who, start, duration, arguments);
}

std::string chrome_call(const std::string& name, int start, int duration, int request,
                        const std::string& who = R"("pid": 50, "tid": 51)") {
  return chrome_event("cuda_runtime", name, std::to_string(start), std::to_string(duration),
                      fmt::format(R"("correlation": {})", request), who);
}

std::string chrome_kernel(int start, int request, int stream = 7, int context = 1) {
  return chrome_event("kernel", "add", std::to_string(start), "2",
                      fmt::format(R"("device": 0, "context": {}, "stream": {}, "correlation": {})",
                                  context, stream, request),
                      R"("pid": 0, "tid": 7)");
}

std::string chrome_trace(const std::vector<std::string>& events, const std::string& members = "") {
  return "{" + members + "\"traceEvents\": [\n" + join(events, ",\n") + "\n]}";
}

trace_file read_trace_text(const std::string& text, std::size_t most = most_trace_events) {
  const temporary_directory folder;
  folder.write("trace.json", text);
  return read_trace_file(folder.path("trace.json"), most);
}

std::string refusal_of_trace_text(const std::string& text) {
  const temporary_directory folder;
  folder.write("trace.json", text);
  return trace_refusal(folder.path("trace.json"));
}

}  // namespace

TEST_CASE("a PyTorch trace gives calls and their work, to the nanosecond") {
  const std::string on_gpu = R"("pid": 1, "tid": 20)";
  const trace_file file = read_trace_text(chrome_trace(
      {chrome_event("kernel", "_Z3addPf", "1700000000000030.001", "4.5",
                    R"("device": 1, "context": 2, "stream": 20, "correlation": 9,
                       "grid": [2, 3, 4], "block": [32, 2, 1], "occupancy": {"grid": [9]})",
                    on_gpu),
       chrome_event("cuda_driver", "cuLaunchKernel", "1700000000000020.25", "3",
                    R"("correlation": 9)"),
       chrome_event("cuda_runtime", "cudaStreamSynchronize_ptsz", "1700000000000024", "11",
                    R"("correlation": 10)"),
       chrome_event("user_annotation", "ProfilerStep#3", "1700000000000015", "30"),
       chrome_event("gpu_user_annotation", "ProfilerStep#3", "1700000000000030", "5"),
       chrome_event("Trace", "PyTorch Profiler (0)", "1700000000000010", "90", "",
                    R"("pid": "Spans", "tid": "PyTorch Profiler")"),
       R"({"ph": "f", "id": 9, "pid": 1, "tid": 20, "ts": 1700000000000030, "cat": "ac2g"})"},
      R"("host_name": "lab", "deviceProperties": [{"id": 0, "name": "Idle", "numSms": 2},
         {"id": 1, "name": "Busy", "numSms": 16, "maxThreadsPerMultiprocessor": 1536}],)"));
  CHECK(file.recorded.events.size() == 4);
  CHECK(file.end_ns == 90'000);
  CHECK(file.started_at == "2023-11-14T22:13:20.000Z");
  CHECK(file.facts ==
        fact_map{
            {"device", "Busy"}, {"host", "lab"}, {"sm_count", "16"}, {"threads_per_sm", "1536"}});
  const trace_event kernel = only_event(file, event_kind::kernel);
  CHECK(kernel.name.text() == "add(float*)");
  CHECK(std::tuple(kernel.start_ns, kernel.end_ns) == std::tuple(20'001, 24'501));
  CHECK(std::tuple(kernel.process, kernel.device, kernel.request) == std::tuple(50, 1, 9));
  CHECK(std::tuple(kernel.blocks, kernel.threads, kernel.stream) == std::tuple(24, 64, 20));
  CHECK(kernel.stream_is == stream_kind::unknown);
  const trace_event call = only_event(file, event_kind::call);
  CHECK(std::tuple(call.start_ns, call.process, call.thread) == std::tuple(10'250, 50, 51));
  CHECK(only_event(file, event_kind::wait).name.text() == "cudaStreamSynchronize");
  CHECK(only_event(file, event_kind::range).name.text() == "ProfilerStep#3");
}

TEST_CASE("a PyTorch trace's base time counts wherever it stands") {
  const std::string text = chrome_trace({chrome_call("cudaFree", 2'500'000, 1, 1)});
  CHECK(read_trace_text(text).started_at.empty());
  const std::string base = R"(, "baseTimeNanoseconds": 1700000000000000000})";
  CHECK(read_trace_text(text.substr(0, text.size() - 1) + base).started_at ==
        "2023-11-14T22:13:22.500Z");
}

TEST_CASE("a PyTorch copy's name tells its direction and its memory") {
  const auto [name, kind, memory] =
      GENERATE(Catch::Generators::table<std::string, event_kind, host_memory>(
          {{"Memcpy HtoD (Pageable -> Device)", event_kind::copy_to_device, host_memory::pageable},
           {"Memcpy HtoA (Pinned -> Array)", event_kind::copy_to_device, host_memory::pinned},
           {"Memcpy DtoH (Device -> Pinned)", event_kind::copy_to_host, host_memory::pinned},
           {"Memcpy DtoD (Device -> Device)", event_kind::other_copy, host_memory::unknown}}));
  const trace_file file = read_trace_text(chrome_trace({chrome_event(
      "gpu_memcpy", name, "5", "0",
      R"json("device": 0, "context": 1, "stream": 7, "correlation": 3, "bytes": 5000000000,
             "memory bandwidth (GB/s)": inf, "other": N/A,)json")}));
  const trace_event copy = only_event(file, kind);
  CHECK(copy.memory == memory);
  CHECK(copy.bytes == 5'000'000'000);
  CHECK(copy.stream_is == stream_kind::legacy);
}

TEST_CASE("PyTorch's records of waits name streams and the events that they wait for") {
  const auto sync = [](int request, int stream, int record) {
    return chrome_event("cuda_sync", "Sync", "1", "1",
                        fmt::format(R"("correlation": {}, "context": 1, "stream": {},
                          "wait_on_stream": 7, "wait_on_cuda_event_record_corr_id": {})",
                                    request, stream, record));
  };
  const trace_file file = read_trace_text(chrome_trace(
      {sync(2, 20, 1), sync(3, -1, 1), sync(4, -1, 1), sync(5, -1, -1),
       chrome_call("cudaEventRecord", 10, 1, 1), chrome_call("cudaStreamWaitEvent", 20, 1, 2),
       chrome_call("cudaEventSynchronize", 30, 1, 3), chrome_call("cudaEventQuery", 40, 1, 4),
       chrome_call("cudaEventSynchronize", 50, 1, 5), chrome_call("cudaEventRecord", 60, 1, 6),
       chrome_event("cuda_event", "cudaEvent", "0", "1", R"("correlation": 6, "stream": 24)")}));
  std::vector<std::pair<std::int64_t, std::int64_t>> found;
  for (int request = 1; request <= 6; ++request)
    found.emplace_back(call_with(file, request).stream, call_with(file, request).awaited);
  CHECK(found == decltype(found){{7, 0}, {20, 1}, {0, 1}, {0, 0}, {0, 0}, {24, 0}});
  CHECK(call_with(file, 1).stream_is == stream_kind::legacy);
  CHECK(file.end_ns == 51'000);
}

TEST_CASE("streams of two contexts stay apart, and none is numbered 0") {
  const std::vector<trace_event> kernels =
      read_trace_text(chrome_trace({chrome_kernel(10, 1, 7, 1), chrome_kernel(20, 2, 7, 2),
                                    chrome_kernel(30, 3, 0, 1), chrome_kernel(40, 4, 7, 2)}))
          .recorded.events;
  REQUIRE(kernels.size() == 4);
  CHECK(std::set<std::int64_t>{0, kernels[0].stream, kernels[1].stream, kernels[2].stream}.size() ==
        4);
  CHECK(kernels[3].stream == kernels[1].stream);
  CHECK(kernels[1].stream_is == stream_kind::unknown);
}

TEST_CASE("a PyTorch call is placed at the user's innermost frame and the outermost operator") {
  const auto frame = [](const std::string& name, const char* start, const char* duration) {
    return chrome_event("python_function", name, start, duration);
  };
  const trace_file file = read_trace_text(chrome_trace(
      {chrome_call("cudaMemcpyAsync", 32, 2, 1), chrome_call("cudaDeviceSynchronize", 70, 5, 2),
       chrome_call("cudaLaunchKernel", 102, 2, 3), chrome_call("cudaFree", 300, 1, 4),
       chrome_call("cudaFree", 32, 2, 5, R"("pid": 50, "tid": 52)"),
       // Rounding makes this one outlast its operator.
       chrome_call("cudaLaunchKernel", 205, 6, 6), chrome_event("cpu_op", "aten::add", "200", "10"),
       chrome_event("cpu_op", "Outside", "15", "50"),
       chrome_event("cpu_op", "aten::item", "30", "9"),
       chrome_event("cpu_op", "aten::_local_scalar_dense", "30", "9"),
       chrome_event("cpu_op", "aten::mul", "100", "9"), frame("train.py(40): step", "10", "100"),
       frame("models/net.py(23): forward", "20", "40"), frame("nn.Module: Linear_0", "21", "38"),
       frame("torch/nn/modules/linear.py(124): forward", "22", "36"),
       frame("/opt/lib/python3.12/site-packages/rare/a.py(1): f", "23", "34"),
       frame("contextlib.py(78): inner", "24", "32"), frame("<string>(1): __init__", "25", "30"),
       frame("<built-in method item of Tensor object at 0x7f00>", "26", "28"),
       frame("unfinished.py(1): f", "299", "9223372036854775.807")}));
  CHECK(file.recorded.events.size() == 6);
  CHECK(call_with(file, 1).place.text() == "models/net.py:23 in forward, aten::item");
  CHECK(call_with(file, 2).place.text() == "train.py:40 in step");
  CHECK(call_with(file, 3).place.text() == "train.py:40 in step, aten::mul");
  CHECK(call_with(file, 4).place.empty());
  CHECK(call_with(file, 5).place.empty());
  CHECK(call_with(file, 6).place.text() == "aten::add");
}

TEST_CASE("PyTorch's pauses are told apart, and belong to the shortest call that holds them") {
  const auto pause = [](const char* name, const char* start) {
    return chrome_event("overhead", name, start, "10", "", R"("pid": -1, "tid": 0)");
  };
  const trace_file file = read_trace_text(
      chrome_trace({chrome_call("cudaMalloc", 1, 500, 1, R"("pid": 50, "tid": 52)"),
                    chrome_call("cudaLaunchKernel", 10, 14, 2), pause("Command Buffer Full", "12"),
                    chrome_call("cudaGetDevice", 16, 2, 3, R"("pid": 50, "tid": 53)"),
                    pause("Lazy Function Loading", "100"), pause("Buffer Flush", "200")}));
  const trace_event full = only_event(file, event_kind::full_queue);
  CHECK(std::tuple(full.process, full.thread, full.request) == std::tuple(50, 51, 2));
  CHECK(only_event(file, event_kind::compilation).request == 1);
  const trace_event flush = only_event(file, event_kind::overhead);
  CHECK(std::tuple(flush.process, flush.thread, flush.request) == std::tuple(50, 0, 0));
}

TEST_CASE("an old PyTorch trace is read, also as a bare list") {
  const std::string host = R"("pid": 50, "tid": "51")";
  const std::string gpu = R"("pid": 2, "tid": "stream 13")";
  const trace_file file = read_trace_text(
      "[" +
      join({chrome_event("Operator", "ProfilerStep#5", "100", "50", "", host),
            chrome_event("Operator", "aten::conv2d", "105", "20",
                         R"("Call stack": "torch/nn/conv.py(9): f;C:\\me\\net.py(54): <module>")",
                         host),
            chrome_event("Runtime", "cudaLaunchKernel", "110", "5", R"("correlation": 4)", host),
            chrome_event("Kernel", R"(conv \"x\" \u00e9)", "120", "5", R"("correlation": 4)", gpu),
            chrome_event("Memcpy", "Memcpy DtoH (Device -> Pageable)", "130", "1", "", gpu),
            chrome_event("Memset", "Memset (Device)", "1.4e2", "-1", R"("bytes": 64.0)", gpu)},
           ",") +
      "]");
  CHECK(only_event(file, event_kind::range).name.text() == "ProfilerStep#5");
  CHECK(call_with(file, 4).thread == 51);
  CHECK(call_with(file, 4).place.text() == "C:/me/net.py:54 in <module>, aten::conv2d");
  const trace_event kernel = only_event(file, event_kind::kernel);
  CHECK(kernel.name.text() == "conv \"x\" é");
  CHECK(std::tuple(kernel.process, kernel.device, kernel.stream) == std::tuple(50, 2, 13));
  CHECK(only_event(file, event_kind::copy_to_host).memory == host_memory::pageable);
  const trace_event memset = only_event(file, event_kind::memset);
  CHECK(std::tuple(memset.start_ns, memset.end_ns, memset.bytes) == std::tuple(40'000, 40'000, 64));
}

TEST_CASE("merged PyTorch traces are read only if each kernel's process can be told") {
  const auto merged = [](int second_request) {
    return chrome_trace(
        {chrome_call("cudaLaunchKernel", 1, 1, 1), chrome_kernel(5, second_request),
         chrome_call("cudaLaunchKernel", 1, 1, second_request, R"("pid": 60, "tid": 60)")});
  };
  CHECK(only_event(read_trace_text(merged(2)), event_kind::kernel).process == 60);
  CHECK_THAT(refusal_of_trace_text(merged(1)), has_text("it merges several processes"));
}

TEST_CASE("past the limit, the earliest events are kept and the rest are counted") {
  std::vector<std::string> events{chrome_event("user_annotation", "all", "5", "2000")};
  // 37 and 100 share no factor, so these start at 10, 20 ... 1000 in a mixed order.
  for (int i = 0; i < 100; ++i) events.push_back(chrome_kernel(10 + 10 * (i * 37 % 100), i + 1));
  events.push_back(chrome_kernel(100, 101));
  // The eleventh and the twelfth start together, so both go.
  const trace_file file = read_trace_text(chrome_trace(events), 11);
  std::set<std::int64_t> starts_us;
  for (const trace_event& each : file.recorded.events) starts_us.insert(each.start_ns / 1000);
  CHECK(starts_us == std::set<std::int64_t>{0, 5, 15, 25, 35, 45, 55, 65, 75, 85});
  CHECK(file.left_out == 92);
  CHECK(file.end_ns == 95'000);
  CHECK(only_event(file, event_kind::range).end_ns == 95'000);
  CHECK(read_trace_text(chrome_trace(events), 102).left_out == 0);
}

TEST_CASE("a PyTorch trace says what its profiler lost") {
  const std::string call = chrome_call("cudaLaunchKernel", 5000, 1, 1);
  const trace_file untimed =
      read_trace_text(chrome_trace({call, chrome_event("kernel", "add", "0", "0")}));
  CHECK(untimed.recorded.failure == "the file has no times for 1 event");
  CHECK(untimed.end_ns == 1000);
  CHECK_THAT(
      read_trace_text(chrome_trace({call}, R"("WARNING": ["Exceeded max GPU buffer count"],)"))
          .recorded.failure,
      has_text("stopped early"));
}

TEST_CASE("a long PyTorch trace is the same gzipped, with a byte order mark and with CRLF") {
  // Its pieces then end inside keys, names and numbers.
  std::vector<std::string> events;
  for (int i = 1; i <= 6000; ++i) events.push_back(chrome_kernel(3 * i, i));
  events.push_back(chrome_event("user_annotation", std::string(600'000, 'x'), "3", "1"));
  const std::string text = chrome_trace(events);
  const trace_file plain = read_trace_text(text);
  CHECK(summed_ns(events_of(plain, event_kind::kernel)) == 12'000'000);
  CHECK(only_event(plain, event_kind::range).name.text().size() == 600'000);
  const temporary_directory folder;
  write_gzipped(folder.path("trace"),
                "\xEF\xBB\xBF" + replace_all(replace_all(text, "\n", "\r\n"), "\":", "\"\t:"));
  const bool is_same = protocol::text_of(read_trace_file(folder.path("trace")).recorded) ==
                       protocol::text_of(plain.recorded);
  CHECK(is_same);
}

TEST_CASE("JSON that is cut short anywhere is refused, with the place") {
  const std::string text = chrome_trace({chrome_call("cudaFree", 1, 1, 1)});
  const temporary_directory folder;
  for (std::size_t size = 1; size < text.size(); ++size) {
    std::ofstream(folder.path("cut.json")) << text.substr(0, size);
    CHECK_THAT(trace_refusal(folder.path("cut.json")), has_text("the JSON is cut short"));
  }
  CHECK_THAT(refusal_of_trace_text("{\"traceEvents\": [\n{\"ph\""),
             has_text("line 2, column 6: the JSON is cut short"));
}

TEST_CASE("a foreign or garbled JSON trace is refused, with the cause") {
  const auto kernel = [](const char* start, const char* arguments) {
    return chrome_trace(
        {chrome_call("cudaFree", 1, 1, 1), chrome_event("kernel", "add", start, "1", arguments)});
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"({"benchmarks": []})", "no `traceEvents`"},
      {"[]", "not a trace of torch.profiler"},
      {chrome_trace({chrome_event("Kernel", "Conv", "1", "1", R"("op_name": "Conv")")}),
       "not a trace of torch.profiler"},
      {chrome_trace({chrome_call("hipLaunchKernel", 1, 1, 1)}), "AMD's ROCm"},
      {"{\"traceEvents\": [\n {\"ph\" \"X\"}]}", "line 2, column 8: the JSON is garbled"},
      {std::string("[{\0\0", 4), "line 1, column 3: the JSON is garbled"},
      {kernel("1", "") + "{}", "line 4, column 3: more follows"},
      {std::string(5000, '['), "nested too deeply"},
      {kernel("NaN", ""), "line 3, "},
      {kernel("1e300", ""), "is no possible time"},
      {kernel("-99999999999999999999", ""), "is no possible time"},
      {kernel("\"soon\"", ""), "is no possible time"},
      {kernel("1700000000000000", ""), "the events span 19675 days"},
      {kernel("1", R"("grid": [4000000000, 4000000000, 1])"), "no possible size of this grid"},
      {kernel("1", R"("block": [-1, 1, 1])"), "-1 is no possible size of this block"},
      {kernel("1", R"("device": 1e99)"), "is no possible device"},
      {chrome_trace({chrome_event("gpu_memset", "", "1", "1", R"("bytes": -8)")}),
       "-8 is no possible number of bytes"}};
  for (const auto& [text, cause] : cases) CHECK_THAT(refusal_of_trace_text(text), has_text(cause));
}

TEST_CASE("a file that is no trace is refused, with what to do") {
  CHECK(refusal_of_trace_text("") == "the file is empty");
  CHECK_THAT(refusal_of_trace_text("name,time\n"), has_text("neither a trace of PyTorch's"));
  CHECK_THAT(refusal_of_trace_text("NVIDIA Tegra Profiler Report 2025"),
             has_text("nsys export --type sqlite"));
  const temporary_directory folder;
  CHECK_THAT(trace_refusal(folder.path()), has_text("this is a directory"));
  CHECK(trace_refusal(folder.path("missing")) == "can't read it: No such file or directory");
  write_gzipped(folder.path("whole.gz"), chrome_trace({chrome_call("cudaFree", 1, 1, 1)}));
  std::string bytes = read(folder.path("whole.gz"));
  folder.write("cut.gz", bytes.substr(0, bytes.size() - 4));
  CHECK_THAT(trace_refusal(folder.path("cut.gz")), has_text("its gzip data is cut short"));
  bytes[bytes.size() - 6] = static_cast<char>(bytes[bytes.size() - 6] + 1);
  folder.write("garbled.gz", bytes);
  CHECK(trace_refusal(folder.path("garbled.gz")) == "its gzip data is garbled");
}

}  // namespace gpusweep::test::trace_files
