#include "support/tutorial.hpp"
#include "support/catch.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("the tutorial works as written without a GPU") {
  sandbox box;
  const finished done = follow_tutorial(box, "Without a GPU");
  INFO(done.out << done.err);
  REQUIRE(done.status == 0);
  const std::string database = "transpose/gpusweep.db";
  CHECK(box.query("SELECT kind FROM runs", database) ==
        words{"full", "comparison", "tuning", "full"});
  CHECK(box.query("SELECT cell FROM cells WHERE run_id = 4", database) ==
        box.query("SELECT cell FROM winners", database));
  CHECK_THAT(done.out, has_text("regressed") && has_text("OnCalendar"));
}

}  // namespace
}  // namespace gpusweep::test
