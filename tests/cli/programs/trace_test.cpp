// The passes under CUPTI, against a stand-in for it.
#include <nlohmann/json.hpp>

#include "support/fake_cupti.hpp"
#include "support/tegra_trees.hpp"

namespace gpusweep::test {
namespace {

class traced_sandbox : public sandbox_with_cupti {
 public:
  finished trace(const std::string& matrix, const std::string& measure = "") {
    return sweep("plugin: tracing\nmatrix: " + matrix + "\nmeasure: {rounds: 2, " + measure + "}");
  }

  [[nodiscard]] words results() const {
    return query("SELECT DISTINCT metric, value, rounds FROM results ORDER BY metric");
  }
};

TEST_CASE("traced metrics split a run, and come after all that the host times") {
  SKIP_WITHOUT_CUPTI();
  traced_sandbox box;
  CHECK(box.trace("{id: [1, 2, 3]}").status == 0);
  CHECK(box.results() ==
        words{"finish_delay|7.0|2", "reading|0.0|2", "start_delay|3.0|2", "traced_time|10.0|2"});
}

TEST_CASE("a large grid is timed by serial records, which add nothing to its blocks") {
  SKIP_WITHOUT_CUPTI();
  traced_sandbox box;
  CHECK(box.trace("{blocks: [1000, 262144]}").status == 0);
  CHECK(box.query("SELECT cell, value FROM results WHERE metric = 'traced_time' ORDER BY 1") ==
        words{"blocks=1000|280.1", "blocks=262144|280.0"});
  CHECK(box.number("SELECT count(*) FROM results WHERE metric = 'start_delay'") == 2);
}

TEST_CASE("delays are left out when the clocks disagree") {
  SKIP_WITHOUT_CUPTI();
  traced_sandbox box;
  CHECK(box.trace("{fault: skewed}").status == 0);
  CHECK(box.results() == words{"reading|0.0|2", "traced_time|10.0|2"});
}

TEST_CASE("without a whole trace, the metrics are absent and the cell is ok") {
  SKIP_WITHOUT_CUPTI();
  traced_sandbox box;
  finished ran;
  SECTION("no CUPTI") {
    box.env["GPUSWEEP_CUPTI"] = "none";
    ran = box.trace("{id: [1, 2]}");
    CHECK_THAT(ran.err, has_text("warning: no traced metrics: the target has no CUPTI"));
    CHECK(ran.err.find("warning: no traced") == ran.err.rfind("warning: no traced"));
  }
  SECTION("on a Jetson") {
    write_tx2(box, "tx2");
    box.env["GPUSWEEP_SYSROOT"] = box.path("tx2");
    ran = box.trace("{fault: lost}");
    CHECK_THAT(ran.err, has_text("On a Jetson, CUPTI works only for root"));
  }
  SECTION("switched off") {
    ran = box.trace("{id: 1}", "trace: false");
  }
  SECTION("a lost record") {
    ran = box.trace("{fault: lost}");
  }
  SECTION("a crash") {
    ran = box.trace("{fault: crash, id: [1, 2]}");
    CHECK_THAT(ran.err, has_text("warning: no traced metrics from here on: the worker"));
  }
  CHECK(ran.status == 0);
  CHECK(box.results() == words{"reading|0.0|2"});
}

TEST_CASE("timeline writes calls, copies, kernels and blocks, each on a row that is free") {
  SKIP_WITHOUT_CUPTI();
  traced_sandbox box;
  REQUIRE(box.trace("{id: [1, 2]}", "timeline: true").status == 0);
  REQUIRE(box.run({"timeline", "latest", "--only", "id=2", "-o", "trace.json"}).status == 0);
  const auto trace = nlohmann::json::parse(read(box.path("trace.json")));
  std::map<int, std::string> rows;
  words spans;
  for (const auto& event : trace.at("traceEvents")) {
    CHECK(event.at("pid") == 1);
    if (event.at("name") == "process_name") CHECK(event.at("args").at("name") == "sweep: id=2");
    if (event.at("name") == "thread_name") rows[event.at("tid")] = event.at("args").at("name");
    if (event.at("ph") != "X") continue;
    spans.push_back(join(
        {rows.at(event.at("tid")), event.at("name"), event.at("ts").dump(), event.at("dur").dump()},
        "|"));
  }
  CHECK(spans == words{"phase|one </run>|0|20", "host thread 1|cudaLaunchKernel|0|2",
                       "stream 1|copy to the device, 4096 bytes|1|1.5", "stream 1|blur(float*)|3|6",
                       "stream 2|blur(float*)|5|8", "SM 5, slot 1|block 0 of 3|3|4",
                       "SM 5, slot 1|block 2 of 3|7|1", "SM 5, slot 2|block 1 of 3|4|5"});
}

TEST_CASE("timeline says why a run has none") {
  SKIP_WITHOUT_CUPTI();
  traced_sandbox box;
  REQUIRE(box.trace("{id: 1}").status == 0);
  const finished refused = box.run({"timeline", "-o", "trace.json"});
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, has_text("add `measure: {timeline: true}`"));
  CHECK(!fs::exists(box.path("trace.json")));

  box.env["GPUSWEEP_CUPTI"] = "none";
  CHECK_THAT(box.trace("{id: 1}", "timeline: true").err,
             has_text("warning: no timeline: the target has no CUPTI"));
}

}  // namespace
}  // namespace gpusweep::test
