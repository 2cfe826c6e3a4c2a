#include "support/tutorial.hpp"
#include "support/gpu.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("the tutorial goes from a program to a night as written") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  const finished done = follow_tutorial(box, "From a program");
  INFO(done.err << done.out);
  REQUIRE(done.status == 0);
  CHECK_THAT(done.out, has_text("verified") && has_text("1 cell improved"));
}

TEST_CASE("the tutorial works as written on a GPU") {
  SKIP_WITHOUT_GPU();
  sandbox box;
  const finished done = follow_tutorial(box, "From a kernel alone");
  INFO(done.err << done.out);
  REQUIRE(done.status == 0);
  const std::string database = "transpose/gpusweep.db";
  CHECK(box.query("SELECT kind FROM runs", database) ==
        words{"full", "comparison", "tuning", "full", "confirmation"});
  CHECK(box.query("SELECT cell FROM cells WHERE run_id = 4 AND status = 'ok' ORDER BY 1",
                  database) == box.query("SELECT cell FROM winners ORDER BY 1", database));
  CHECK_THAT(done.out, has_text("improved") && has_text("OnCalendar"));
}

}  // namespace
}  // namespace gpusweep::test
