#include <set>

#include "support/trace_files.hpp"

namespace gpusweep::test::trace_files {

TEST_CASE("PyTorch's trace of AlexNet has its kernels, its pageable copies and their places") {
  SKIP_UNLESS(fs::exists(foreign_data("traces")), "no ../shared/data");
  const trace_file file = read_trace_file(foreign_data("traces/pytorch-alexnet.json.gz"));
  CHECK(file.tool == "PyTorch's profiler");
  CHECK(file.end_ns == 43'458'523'000);
  CHECK(file.started_at == "2023-09-27T17:25:42.481Z");
  CHECK(file.facts == fact_map{{"device", "NVIDIA A100-PG509-200"},
                               {"sm_count", "108"},
                               {"threads_per_sm", "2048"}});
  CHECK(events_of(file, event_kind::kernel).size() == 79);
  CHECK(summed_ns(events_of(file, event_kind::kernel)) == 10'692'000);
  CHECK(events_of(file, event_kind::range).size() == 8);
  CHECK(events_of(file, event_kind::copy_to_device).size() == 16);
  for (const trace_event& copy : events_of(file, event_kind::copy_to_device)) {
    CHECK(copy.memory == host_memory::pageable);
    CHECK(copy.stream_is == stream_kind::legacy);
    CHECK(copy.process == 2869224);
    CHECK(call_with(file, copy.request).place.text() == "aten::to");
  }
}

TEST_CASE("PyTorch's trace of events tells which stream waits for which") {
  SKIP_UNLESS(fs::exists(foreign_data("traces")), "no ../shared/data");
  const trace_file file = read_trace_file(foreign_data("traces/pytorch-events.json.gz"));
  CHECK(events_of(file, event_kind::kernel).size() == 3);
  CHECK(summed_ns(events_of(file, event_kind::kernel)) == 369'000);
  CHECK(call_with(file, 1389).name.text() == "cudaStreamWaitEvent");
  CHECK(call_with(file, 1389).stream == 24);
  CHECK(call_with(file, 1389).awaited == 1385);
  CHECK(call_with(file, 1385).stream == 20);
}

TEST_CASE("PyTorch's trace without a GPU is read, and has only ranges") {
  SKIP_UNLESS(fs::exists(foreign_data("traces")), "no ../shared/data");
  const trace_file file = read_trace_file(foreign_data("traces/pytorch-cpu-only.json.gz"));
  CHECK(file.recorded.events.size() == 11);
  CHECK(events_of(file, event_kind::range).size() == 11);
  CHECK(file.started_at == "2024-07-15T17:52:39.525Z");
}

TEST_CASE("Nsight Systems' export of two GPUs has the kernels of both processes") {
  SKIP_UNLESS(fs::exists(foreign_data("traces")), "no ../shared/data");
  const trace_file file = read_trace_file(foreign_data("traces/nsys-two-gpus.sqlite.gz"));
  CHECK(file.tool == "Nsight Systems");
  CHECK(file.facts == fact_map{{"host", "modal"}});
  const std::vector<trace_event> kernels = events_of(file, event_kind::kernel);
  CHECK(kernels.size() == 3442);
  CHECK((summed_ns(kernels) + 50) / 100 == 448'295);
  std::set<std::pair<int, int>> devices;
  for (const trace_event& each : kernels) devices.emplace(each.process, each.device);
  CHECK(devices == std::set<std::pair<int, int>>{{111, 0}, {112, 1}});
  CHECK(events_of(file, event_kind::call).size() == 5788);
  CHECK(events_of(file, event_kind::wait).size() == 8);
  CHECK(events_of(file, event_kind::full_queue).size() == 198);
  CHECK(call_with(file, 1452967, 111).stream == 22);
  CHECK(call_with(file, 1452967, 111).stream_is == stream_kind::non_blocking);
}

}  // namespace gpusweep::test::trace_files
