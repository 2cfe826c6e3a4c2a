#include "model/trace.hpp"

#include "injection/launch_sample.hpp"
#include "support/catch.hpp"

namespace gpusweep::test {
namespace {

std::vector<trace_event> events_stored_as(const std::string& text) {
  cell_record cell;
  cell.attachments.push_back({"timeline", 1, text});
  return trace_of(cell).value_or(trace()).events;
}

TEST_CASE("what release 0.1.0 stored inside a timeline's labels is read into fields") {
  const auto [line, typed] = GENERATE(Catch::Generators::table<std::string, std::string>(
      {{"phase\t0\t0.000\t2.500\tmakespan", "phase\tmakespan\tend_ns=2500"},
       {"phase\t0\t0.000\t0.001\tstep 2 (the first 20000 of 20007 spans)",
        "phase\tstep 2\tend_ns=1\tcount=20007\tkept=20000"},
       {"call\t42\t0.644\t0.107\tcudaLaunchKernel",
        "call\tcudaLaunchKernel\tstart_ns=644\tend_ns=751\tthread=42"},
       {"call\t42\t0.000\t0.001\tcudaStreamSynchronize",
        "wait\tcudaStreamSynchronize\tend_ns=1\tthread=42"},
       {"device\t7\t0.000\t0.001\tcopy(float*, 3 bytes)",
        "kernel\tcopy(float*, 3 bytes)\tend_ns=1\tstream=7"},
       {"device\t7\t0.000\t0.001\tcopy to the device, 8589934592 bytes",
        "copy_to_device\t\tend_ns=1\tstream=7\tbytes=8589934592"},
       {"device\t7\t0.000\t0.001\tcopy to the host, 4 bytes",
        "copy_to_host\t\tend_ns=1\tstream=7\tbytes=4"},
       {"device\t7\t0.000\t0.001\tcopy, 4 bytes", "other_copy\t\tend_ns=1\tstream=7\tbytes=4"},
       {"device\t7\t0.000\t0.001\tmemset, 4 bytes", "memset\t\tend_ns=1\tstream=7\tbytes=4"},
       {"block\t5\t0.000\t0.001\tblock 2 of 3", "block\t\tend_ns=1\tblocks=3\tblock=2\tsm=5"},
       {"block\t5\t0.000\t0.001\tblock 0 of 3, launch 2",
        "block\t\tend_ns=1\tblocks=3\tlaunch=2\tsm=5"}}));
  const std::string today = "gpusweep-trace\t\n" + typed + "\n";
  for (const std::string& stored : {line + "\n", today}) {
    const std::vector<trace_event> events = events_stored_as(stored);
    CHECK(protocol::text_of({events, ""}) == today);
    CHECK(label_of(events.at(0)) == split(line, '\t').back());
  }
}

TEST_CASE("a trace keeps any name and its failure, and passes over a field that it doesn't know") {
  const trace read = protocol::parse_trace(
      protocol::text_of({{{event_kind::kernel, "a\tb\n", -1, 1'800'000'000'000'000'001}}, "x\ny"}));
  CHECK(read.failure == "x\ny");
  CHECK(read.events.at(0).name.text() == "a\tb\n");
  CHECK(read.events.at(0).duration_ns() == 1'800'000'000'000'000'002);
  CHECK(events_stored_as("gpusweep-trace\t\nmemset\t\tlater=1\tbytes=2\n").at(0).bytes == 2);
}

TEST_CASE("a garbled trace is refused") {
  const std::string text =
      GENERATE("gpusweep-trace\t\nlaunch\tblur\n", "gpusweep-trace\t\nkernel\n",
               "gpusweep-trace\t\nkernel\tblur\tstream=\n", "gpusweep-trace\t\nkernel\tblur\t\n",
               "gpusweep-trace\t\nkernel\tblur\tstream=7x\n", "phase\t0\t0.000\n",
               "warp\t0\t0.000\t1.000\tname\n", "block\t0\t0.000\t1.000\tname\n");
  CHECK_THROWS_WITH(events_stored_as(text), has_text("a timeline has the garbled line"));
}

TEST_CASE("a program's trace keeps 200 launches of a kernel, and adds up the rest") {
  sdk::launch_sample launches;
  for (std::int64_t i = 1; i <= 100'000; ++i)
    launches.add({event_kind::kernel, "void blur(float*)", 5, 5 + i});
  const std::vector<trace_event> events = launches.recorded().events;
  REQUIRE(events.size() == 201);
  CHECK(events.back().kind == event_kind::more_kernels);
  CHECK(events.back().count == 99'800);
  std::int64_t total_ns = 0;
  int late = 0;
  for (const trace_event& each : events) {
    CHECK(each.name.text() == "blur");
    total_ns += each.duration_ns();
    late += each.kind == event_kind::kernel && each.duration_ns() > 50'000 ? 1 : 0;
  }
  CHECK(total_ns == 5'000'050'000);
  CHECK(std::abs(late - 100) < 25);
}

}  // namespace
}  // namespace gpusweep::test
