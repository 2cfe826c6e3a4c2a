#include "analysis/true_bandwidth.hpp"

#include <nlohmann/json.hpp>

#include "exchange/json/run_json.hpp"
#include "model/instruments.hpp"
#include "store/database.hpp"
#include "store/reading/run_reader.hpp"
#include "store/run_writer.hpp"
#include "support/catch.hpp"
#include "support/experiments.hpp"
#include "support/made_up_cells.hpp"
#include "support/sandbox.hpp"

namespace gpusweep::test {
namespace {

// It is said to move 270 MB in 300 us, unless `figures` say otherwise.
cell_record streaming(figure_map figures, const std::string& key = "kernel=k") {
  figures.insert({{"kernel_time", 300}, {"bandwidth", 900}, {"peak_bandwidth_share", 80}});
  return made_up_cell(key, figures);
}

bool is_contradicted(const figure_map& figures, const std::string& key = "kernel=k") {
  return !contradiction_of_bandwidth(streaming(figures, key), made_up_device()).empty();
}

TEST_CASE("counters contradict a bandwidth only where no cache explains the gap") {
  const figure_map unread{{"dram_read_bytes", 256}, {"dram_write_bytes", 0}};
  CHECK(is_contradicted(unread));
  CHECK(is_contradicted({{"l2_traffic_bytes", 2e8}}, "memory=zero_copy"));
  CHECK(is_contradicted({{"memory_throughput_share", 1}}));
  CHECK(is_contradicted({{"kernel_time", 10}, {"l2_traffic_bytes", 5e5}}));

  CHECK(!is_contradicted({}));
  CHECK(!is_contradicted({{"dram_read_bytes", 256}}));  // it may only write
  CHECK(!is_contradicted(
      {{"dram_read_bytes", 1.35e8}, {"dram_write_bytes", 1e8}, {"l2_traffic_bytes", 2.7e8}}));
  CHECK(!is_contradicted(unread, "memory=zero_copy"));
  CHECK(!is_contradicted(unread, "streams=4"));
  // In place, on 36 MB that stay in the cache.
  CHECK(!is_contradicted({{"kernel_time", 80}, {"dram_read_bytes", 0}, {"dram_write_bytes", 0}}));
}

TEST_CASE("a cell stays questioned in the database and in an export") {
  const bool is_questioned = GENERATE(false, true);
  const sandbox box;
  run_record run = made_up_run({made_up_cell("kernel=k", {})});
  run.info.uuid = "13d8e1cd-1e7d-40bc-9c29-fb07300a9430";
  run.info.target = "any";
  run.info.started_at = "2026-03-01T02:30:00Z";
  run.cells.front().identity.params = "{}";
  run.cells.front().detail = is_questioned ? "a note; questioned: too fast" : "a note";
  connection db = open_for_writing(box.path("gpusweep.db"));
  const run_record stored = load_run(db, run_writer::create(db, run).id(), run_detail::everything);
  CHECK(stored.cells.at(0).is_questioned == is_questioned);
  CHECK(run_from_json(nlohmann::json::parse(run_to_json(stored))).cells.at(0).is_questioned ==
        is_questioned);
}

TEST_CASE("a bandwidth that counters contradict isn't stored, also after a resume") {
  const int rounds = GENERATE(1, 3);
  const double traffic = GENERATE(5e5, 3e8);
  const sandbox box;
  manifest plugin = *plugins().named("throughput");
  plugin.metrics.push_back(find_counter("l2_traffic_bytes").value().declared());
  run_record run = made_up_run({made_up_cell("kernel=k", {})});
  run.info.uuid = run.info.target = run.info.started_at = "any";
  run.cells.front().status = cell_status::pending;
  connection db = open_for_writing(box.path("gpusweep.db"));
  run_writer writer = run_writer::create(db, run);
  run.info.id = writer.id();
  round_outcome timed;
  timed.detail = "unverified";
  timed.samples = {{"kernel_time", {300}}, {"bandwidth", {900}}, {"peak_bandwidth_share", {80}}};
  round_outcome counted;
  counted.samples = {{"l2_traffic_bytes", {traffic}}};
  for (int round = 1; round <= rounds; ++round) {
    writer.add_round(0, plugin, round, timed, cell_status::pending);
    if (round == 1) writer.add_to_round(0, plugin, round, counted);
    if (round == rounds) writer.end_cell(0, plugin);
    writer.interrupt("test");
    writer = run_writer::resume(db, run.info);
  }
  const bool is_false = traffic < 1e8;
  CHECK(box.number("SELECT count(*) FROM results WHERE metric LIKE '%bandwidth%'") ==
        (is_false ? 0 : 2));
  CHECK(box.number("SELECT count(*) FROM rounds WHERE metric = 'bandwidth'") ==
        (is_false ? 0 : rounds));
  CHECK(box.number("SELECT rounds FROM results WHERE metric = 'kernel_time'") == rounds);
  CHECK(box.query("SELECT detail FROM cells") ==
        words{is_false
                  ? "unverified; no bandwidth: it is said to move 270 MB, but counters saw 500 kB "
                    "pass through the L2 cache; set `bytes` to what it moves"
                  : "unverified"});
}

placement placed_alone(const cell_record& cell) {
  return explain_made_up(made_up_run({cell})).overviews.at(0).roofline.at(0);
}

TEST_CASE("explain places a stored cell by its counters, where they contradict its bandwidth") {
  CHECK(rules_in(made_up_run({streaming({})})) == words{"bandwidth_roof"});
  const double of_sm = GENERATE(55, 90);
  cell_record cell = streaming({{"dram_read_bytes", 256},
                                {"dram_write_bytes", 0},
                                {"sm_throughput_share", of_sm},
                                {"memory_throughput_share", 1}});
  cell.is_questioned = GENERATE(false, true);
  CHECK(rules_in(made_up_run({cell})).empty());
  CHECK(placed_alone(cell).by == bound::arithmetic);
  CHECK(placed_alone(cell).bytes == 0);
}

TEST_CASE("a questioned cell without counters gets no place, and isn't at the roof") {
  cell_record cell = streaming({});
  cell.is_questioned = true;
  CHECK(rules_in(made_up_run({cell})).empty());
  CHECK(explain_made_up(made_up_run({cell})).overviews.empty());
}

TEST_CASE("no share is above a roof, or of a roof that doesn't apply") {
  const placement cached =
      placed_alone(made_up_cell("k=1", {{"kernel_time", 10}, {"bandwidth", 2000}}));
  CHECK(cached.by == bound::memory);
  CHECK(cached.memory_share == 0);
  CHECK(
      placed_alone(made_up_cell("k=1", {{"kernel_time", 10}, {"bandwidth", 2000}, {"flops", 9000}}))
          .by == bound::arithmetic);
  CHECK(placed_alone(streaming({{"bandwidth", 1050}})).memory_share == 100);
  CHECK(placed_alone(streaming({{"bandwidth", 3000}})).by == bound::unknown);

  const cell_record tensor = made_up_cell(
      "k=1", {{"kernel_time", 100}, {"flops", 30000}, {"occupancy", 12.5}, {"registers", 200}});
  CHECK(placed_alone(tensor).arithmetic_share == 0);
  CHECK(placed_alone(tensor).by == bound::unknown);
  CHECK(rules_in(made_up_run({tensor})).empty());
  CHECK(placed_alone(made_up_cell("k=1", {{"kernel_time", 100},
                                          {"flops", 9000},
                                          {"sm_throughput_share", 10},
                                          {"memory_throughput_share", 10}}))
            .by == bound::latency);
}

}  // namespace
}  // namespace gpusweep::test
