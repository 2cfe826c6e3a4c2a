// An instrument that exists only here. tests/plugins/toy_observer has its half on the target.
#include "engine/run/sweep.hpp"
#include "model/pass.hpp"
#include "support/catch.hpp"
#include "support/experiments.hpp"
#include "support/sandbox.hpp"

namespace gpusweep::test {
namespace {

constexpr std::array fault_metrics{
    instrument_metric{"faults", "page_faults", "count", direction::lower, 0, "In one turn."}};

constexpr pass fault_pass{.name = "faults",
                          .description = "Count page faults.",
                          .gives = "page faults",
                          .taken = pass::extent::each_cell,
                          .metrics = fault_metrics};

struct with_faults {
  with_faults() { all_passes().push_back(fault_pass); }
  with_faults(const with_faults&) = delete;
  with_faults& operator=(const with_faults&) = delete;
  ~with_faults() { all_passes().pop_back(); }
};

TEST_CASE("a new observer gets a switch and a pass of its own, and its figures are stored") {
  const std::string file =
      "plugin: toy_observer\nmatrix: {pages: [100, 300]}\nmeasure: {rounds: 2, faults: true}";
  CHECK_THAT(refusal(file), has_text("faults"));
  const with_faults registered;

  const sandbox box;
  box.configure("targets: {board: {backend: cpu, env: {GPUSWEEP_LOCK_DIR: " +
                json_quote(box.path().string()) + "}}}");
  workspace here(box.path("gpusweep.db"), box.path());
  sweep(here, {here.settings().target_named("board")}, parse(file), {}, make_sweep_scheduler);
  // The kernel may add a few faults of its own.
  CHECK(box.query("SELECT cell, CAST(value / 100 AS INTEGER), rounds FROM results WHERE metric = "
                  "'page_faults' ORDER BY 1") == words{"pages=100|1|1", "pages=300|3|1"});
}

}  // namespace
}  // namespace gpusweep::test
