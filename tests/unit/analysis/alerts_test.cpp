#include "analysis/history/alerts.hpp"

#include "support/catch.hpp"

namespace gpusweep {
namespace {

std::vector<run_info> runs_on(const std::vector<std::string>& days) {
  std::vector<run_info> runs(days.size());
  for (std::size_t i = 0; i < days.size(); ++i) {
    runs[i].started_at = "2026-03-" + days[i] + "T02:30:00.000Z";
    runs[i].status = run_status::complete;
  }
  return runs;
}

TEST_CASE("a target is silent once it has missed its turn twice") {
  const std::string now = "2026-03-20T09:00:00.000Z";
  CHECK(!silence_of(runs_on({"17", "18", "19"}), now));
  CHECK(silence_of(runs_on({"15", "16", "17"}), now)->text == "no complete run for 3 days");
  CHECK(!silence_of(runs_on({"01", "08", "15"}), now));
  CHECK(!silence_of(runs_on({"01", "01", "01"}), now));

  std::vector<run_info> cut = runs_on({"19", "20"});
  cut.back().status = run_status::interrupted;
  cut.back().detail = "the connection was lost";
  CHECK_THAT(silence_of(cut, now)->text, has_text("didn't finish: the connection was lost"));
}

}  // namespace
}  // namespace gpusweep
