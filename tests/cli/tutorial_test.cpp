#include "support/tutorial.hpp"
#include "support/catch.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("the tutorial works as written without a GPU") {
  sandbox box;
  const finished done = follow_tutorial(box, "Without a GPU");
  INFO(done.err << done.out);
  REQUIRE(done.status == 0);
  const std::string database = "transpose/gpusweep.db";
  CHECK(box.query("SELECT kind FROM runs", database) ==
        words{"full", "comparison", "tuning", "full"});
  CHECK(box.query("SELECT cell FROM cells WHERE run_id = 4", database) ==
        box.query("SELECT cell FROM winners", database));
  // A cell of the first run would be held against that run, and so against the machine's load.
  CHECK(box.query("SELECT count(DISTINCT run_id) FROM cells WHERE run_id IN (1, 4) AND cell LIKE "
                  "'size=1024 %'",
                  database) == words{"1"});
  CHECK_THAT(done.out, has_text("regressed") && has_text("OnCalendar"));
}

}  // namespace
}  // namespace gpusweep::test
