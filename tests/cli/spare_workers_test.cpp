// Workers that open the device together, ahead of their rounds.
#include <set>
#include <sstream>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace gpusweep::test {
namespace {

struct worker_log {
  int opened_alone = 0;
  int opened_in_crowd = 0;
  int measured_while_opening = 0;
  std::set<pid_t> all;
};

worker_log sweep_crowding(sandbox& box, const std::string& matrix, int status = 0) {
  REQUIRE(box.sweep("plugin: crowding\nmeasure: {rounds: 7}\nmatrix: " + matrix).status == status);
  worker_log seen;
  std::set<pid_t> opening;
  std::istringstream lines(read(box.path("events.log")));
  pid_t worker = 0;
  for (std::string event; lines >> event >> worker;) {
    seen.all.insert(worker);
    seen.opened_alone += event == "alone" ? 1 : 0;
    seen.opened_in_crowd += event == "crowd" ? 1 : 0;
    if (event == "alone" || event == "crowd") opening.insert(worker);
    if (event == "ready") opening.erase(worker);
    if (event == "measure" && !opening.empty()) ++seen.measured_while_opening;
  }
  CHECK(seen.measured_while_opening == 0);
  CHECK(std::ranges::none_of(seen.all, is_running));
  return seen;
}

TEST_CASE("later rounds get workers that opened together, as many as there is room for") {
  sandbox box;
  const worker_log seen = sweep_crowding(box, "{id: [1, 2]}");
  CHECK(seen.opened_alone == 1);
  CHECK(seen.opened_in_crowd == 6);
  CHECK(box.query("SELECT count(DISTINCT value), count(*) FROM rounds") == words{"7|14"});
  CHECK(box.number("SELECT count(*) FROM environment WHERE key LIKE 'room%'") == 0);
}

TEST_CASE("cells that can't share a worker don't share a spare one") {
  sandbox box;
  sweep_crowding(box, "{group: [1, 2, 3]}");
  CHECK(box.query("SELECT count(DISTINCT value), count(*) FROM rounds") == words{"21|21"});
}

TEST_CASE("a crash among spare workers fails only its cell") {
  sandbox box;
  sweep_crowding(box, "{fault: [none, crash]}", 1);
  CHECK(box.query("SELECT cell, status FROM cells ORDER BY 1") ==
        words{"default|ok", "fault=crash|crashed"});
}

TEST_CASE("a cell that lacks room beside spare workers gets the device to itself") {
  sandbox box;
  const worker_log seen = sweep_crowding(box, "{fault: greedy}");
  CHECK(box.query("SELECT status FROM cells") == words{"ok"});
  CHECK(seen.opened_in_crowd == 4);
  CHECK(seen.opened_alone == 6);
}

TEST_CASE("rounds are brief only with the usual settings, whatever is claimed") {
  const auto [more, is_brief] = GENERATE(Catch::Generators::table<std::string, bool>(
      {{"", true},
       {"measure: {rounds: 11, margin: 10%}", true},
       {"measure: {rounds: 9}", false},
       {"measure: {margin: 2%}", false},
       {"measure: {max_samples: 1000}", false},
       {"measure: {min_samples: 5}", false},
       {"measure: {max_samples: 200}", false},
       {"measure: {budget: 20ms}", false},
       {"expect: [{claim: It has a number, metric: pid, above: 0}]", true}}));
  CAPTURE(more);
  sandbox box;
  REQUIRE(box.sweep("plugin: crowding\nmatrix: {id: 1}\n" + more).status == 0);
  CHECK((read(box.path("events.log")).find("brief") != std::string::npos) == is_brief);
}

}  // namespace
}  // namespace gpusweep::test
