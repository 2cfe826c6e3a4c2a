// The jobs, called as functions. They measure the scripted plugin on the CPU.
#include "engine/compare/differ.hpp"
#include "engine/nightly/nightly_job.hpp"
#include "engine/run/sweep.hpp"
#include "support/catch.hpp"
#include "support/experiments.hpp"
#include "support/sandbox.hpp"

namespace gpusweep::test {
namespace {

class project_on_cpu : public sandbox {
 public:
  project_on_cpu() {
    configure(
        "targets: {board: {backend: cpu, env: {GPUSWEEP_LOCK_DIR: " + json_quote(path().string()) +
        ", SCRIPTED_FACTORS: " + json_quote(path("factors").string()) + "}}}");
  }

  sweep_result measure(const std::string& yaml,
                       const scheduler_maker& order = make_sweep_scheduler) {
    return gpusweep::sweep(here, {here.settings().target_named("board")}, parse(yaml), {}, order);
  }

  workspace here{path("gpusweep.db"), path()};
};

// Halves `level` for as long as the reading is above 10, and gives the last cell two more rounds.
class halving_search : public scheduler {
 public:
  batch next(run_cells cells) override {
    const run_cell& last = cells.back();
    batch made;
    if (last.rounds_done == 0 || (reading_ <= 10 && last.status == cell_status::pending)) {
      made.rounds.push_back({.position = cells.size() - 1, .is_last = last.rounds_done == 2});
    } else if (reading_ > 10) {
      const cell half = parse_cell(*last.plugin, "level=" + std::to_string(reading_ / 2));
      made.ended = {cells.size() - 1};
      made.rounds.push_back(
          {.position = cells.size(), .fresh = run_cell{last.plugin, last.experiment, half}});
    }
    return made;
  }

  void take(const run_cell& /*measured*/, const round_outcome& outcome) override {
    reading_ = outcome.samples.at("reading").at(1);
  }

 private:
  double reading_ = 0;
};

TEST_CASE("a scheduler adds cells and rounds as the results come in") {
  project_on_cpu box;
  const sweep_result done =
      box.measure("plugin: scripted\nmatrix: {level: 64}",
                  [](const run_info& /*run*/) { return std::make_unique<halving_search>(); });
  CHECK(done.status == exit_status::ok);
  CHECK(box.query(
            "SELECT cell, value, rounds FROM results WHERE metric = 'reading' ORDER BY value") ==
        words{"level=8|8.0|3", "level=16|16.0|1", "level=32|32.0|1", "level=64|64.0|1"});
}

// Hands over cells that a sweep would have kept apart.
class one_batch : public scheduler {
 public:
  batch next(run_cells cells) override {
    batch made;
    for (std::size_t i = 0; i < cells.size() && cells[i].rounds_done == 0; ++i)
      made.rounds.push_back({.position = i, .is_last = true});
    return made;
  }
};

TEST_CASE("a connection gives a new worker to a cell that can't share the last one") {
  project_on_cpu box;
  const sweep_result done = box.measure(
      "plugin: scripted\nmatrix: {case: [{id: 1}, {id: 2}, {group: 1}]}\nmeasure: {rounds: 1}",
      [](const run_info& /*run*/) { return std::make_unique<one_batch>(); });
  const auto worker_of = [&](std::size_t cell) {
    return done.runs.at(0).cells.at(cell).find("pid")->total->value;
  };
  CHECK(worker_of(0) == worker_of(1));
  CHECK(worker_of(1) != worker_of(2));
}

TEST_CASE("the diff and the nightly job find a cell that has doubled") {
  project_on_cpu box;
  const std::string yaml =
      "plugin: scripted\nmatrix: {id: [1, 2], slope: 0.01}\nmeasure: {rounds: 5}";
  REQUIRE(box.measure(yaml).status == exit_status::ok);
  box.write("factors", "2 2");
  const night tonight = run_nightly_job(box.here, {[&] { return parse(yaml); }, {}, "nightly", {}});
  CHECK(tonight.status() == exit_status::finding);
  REQUIRE(tonight.runs.at(0).run.changes.size() == 1);
  CHECK(tonight.runs.at(0).run.changes[0].cell == "id=2 slope=0.01");
  CHECK(box.query("SELECT cell FROM cells JOIN runs ON id = run_id WHERE kind = 'confirmation'") ==
        words{"id=2 slope=0.01"});

  differ compared(box.here, std::nullopt, {});
  compared.two_runs("1", "2");
  CHECK(compared.has_finding());
  CHECK(compared.sections().at(0).rows.at(0).figures.ratio.value_or(0) == Approx(2));
}

}  // namespace
}  // namespace gpusweep::test
