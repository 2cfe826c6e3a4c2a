#include "support/gpu.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("the deployed sources build for this GPU, and nightly reads its sensors") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  box.write("gpusweep.yaml", "experiments: [sweep.yaml]\ntargets: {card: {directory: deployed}}");
  box.write("sweep.yaml", "matrix: {kernel: [copy, fma]}");
  const finished night = box.run({"nightly", "--deploy"});
  INFO(night.err);
  REQUIRE(night.status == 0);
  CHECK_THAT(night.err, has_text("for sm_"));
  CHECK(box.query("SELECT status FROM cells") == words{"ok", "ok"});
  CHECK(box.number("SELECT count(*) FROM telemetry WHERE sm_clock_mhz > 0 AND temperature_c > 0") ==
        20);
  CHECK_THAT(box.run({"targets", "card"}).out, has_text("ready") && has_text("memory=zero_copy"));
}

}  // namespace

}  // namespace gpusweep::test
