// What explain says of a search, and the advice that other cells of a run refute.
#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/made_up_cells.hpp"
#include "support/sandbox.hpp"

namespace gpusweep::test {
namespace {

search_record& add_search(run_record& run, const std::string& over, const std::string& winner) {
  search_record& made = run.searches.emplace_back();
  made.experiment = "e";
  made.over = over;
  made.metric = "kernel_time";
  made.stage = search_stage::won;
  made.cell = winner;
  made.add_finalist(winner);
  return made;
}

// It has tried x, y and z from 2 to 5. A time of 0 is a failure.
void search_all(run_record& run, int n, const std::function<double(int, int, int)>& time) {
  std::pair<double, std::string> best{HUGE_VAL, ""};
  for (int i = 0; i < 64; ++i) {
    const int x = 2 + i / 16;
    const int y = 2 + i / 4 % 4;
    const int z = 2 + i % 4;
    const std::string key = fmt::format("n={} x={} y={} z={}", n, x, y, z);
    run.cells.push_back(made_up_cell(key, {{"kernel_time", time(x, y, z)}}));
    if (time(x, y, z) == 0) run.cells.back().status = cell_status::error;
    if (time(x, y, z) > 0) best = std::min(best, {time(x, y, z), key});
  }
  add_search(run, "x,y,z", best.second).fixed = fmt::format("n={}", n);
}

finding said_of(const std::function<double(int, int, int)>& time) {
  run_record run = made_up_run({});
  search_all(run, 1, time);
  return explain_made_up(run).findings.at(0);
}

double least_at_3(int value) {
  return 1 + std::abs(value - 3);
}

TEST_CASE("a parameter is called idle only if no two cells show it to matter") {
  const finding plain =
      said_of([](int x, int y, int) { return 10 * least_at_3(x) * (y == 3 ? 1 : 1.5); });
  CHECK(plain.seen == "In e, what matters most to kernel_time is x (3x), then y (1.5x).");
  CHECK(plain.advice == "A search would be shorter without z.");

  const finding rare = said_of([](int x, int y, int z) {
    return 10 * least_at_3(x) * (x == 5 && y == 4 && z == 4 ? 2 : 1);
  });
  CHECK_THAT(rare.seen, has_text("y (up to 2x)") && has_text("z (up to 2x)"));
  CHECK(rare.advice == "Keep the axes as they are.");

  CHECK(said_of([](int x, int, int z) { return z == 5 ? 0 : 10 * least_at_3(x); }).advice ==
        "A search would be shorter without y.");

  run_record sizes = made_up_run({});
  search_all(sizes, 1, [](int x, int, int) { return 10 * least_at_3(x); });
  search_all(sizes, 2, [](int, int y, int) { return 10 * least_at_3(y); });
  CHECK(transformed(explain_made_up(sizes).findings, &finding::advice) ==
        words(2, "A search would be shorter without z."));
}

TEST_CASE("an axis is to be extended only where the winner is alone at its end") {
  CHECK(said_of([](int x, int y, int z) {
          return 100.0 / x * least_at_3(y) * least_at_3(z);
        }).advice == "The winner has the largest x that was tried, so extend that axis.");
  // It has levelled off, and beyond the winner it fails.
  CHECK_THAT(said_of([](int x, int, int) { return 100.0 / std::min(x, 4) - 0.01 * x; }).advice,
             !has_text("extend"));
  CHECK_THAT(said_of([](int x, int, int) { return x == 5 ? 0 : 100.0 / x; }).advice,
             !has_text("extend"));
}

TEST_CASE("a search's finalists don't rank its axes, and a questioned try counts as failed") {
  run_record run = made_up_run({});
  search_all(run, 1, [](int x, int y, int) {
    return 10 * least_at_3(x) * least_at_3(x) * (y == 2 ? 1 : 4);
  });
  run.searches.front().add_finalist("n=1 x=3 y=3 z=2");
  run.cells.back().results.front().total->value = 0.01;
  run.cells.back().is_questioned = true;
  const explanation said = explain_made_up(run);
  CHECK(said.overviews.at(0).axes.empty());
  CHECK(said.findings.at(0).proof.front().value == 10);
}

struct remedy_case {
  std::string rule;
  figure_map faulty;
  figure_map mended;
  std::string blocks = "1000";
};

TEST_CASE("a kernel gets no advice that another cell has followed in vain") {
  const remedy_case each = GENERATE(
      remedy_case{"too_few_blocks", {}, {}, "4"},
      remedy_case{"register_spills", {{"spill_bytes", 64}}, {{"spill_bytes", 0}}},
      remedy_case{"occupancy_limit", {{"occupancy", 25}, {"registers", 128}}, {{"occupancy", 100}}},
      remedy_case{"bank_conflicts", {{"bank_conflicts", 5e5}}, {{"bank_conflicts", 0}}},
      remedy_case{"uncoalesced", {{"sectors_per_request", 32}}, {{"sectors_per_request", 4}}});
  CAPTURE(each.rule);
  const auto run_with = [&](const std::string& key, double time) {
    figure_map faulty = each.faulty;
    figure_map mended = each.mended;
    faulty["kernel_time"] = 100;
    mended["kernel_time"] = time;
    return made_up_run({made_up_cell("n=1 v=a", faulty, each.blocks), made_up_cell(key, mended)});
  };
  CHECK(rules_in(run_with("n=1 v=b", 50)) == words{each.rule});
  CHECK(rules_in(run_with("n=2 v=a", 200)) == words{each.rule});
  run_record in_vain = run_with("n=1 v=b", 99);
  CHECK(rules_in(in_vain).empty());
  CHECK(explain_made_up(in_vain).overviews.at(0).roofline.at(0).by == bound::unknown);

  // The other cell is only a try, and the winner has the fault too.
  in_vain.cells.push_back(in_vain.cells.front());
  in_vain.cells.back().identity.key = in_vain.cells.back().identity.settings = "n=1 v=c";
  add_search(in_vain, "v", "n=1 v=c").add_finalist("n=1 v=a");
  for (result& figure : in_vain.cells.back().results) {
    if (figure.measured.decides) figure.total->value = 60;
  }
  CHECK(rules_in(in_vain).empty());
}

}  // namespace
}  // namespace gpusweep::test
