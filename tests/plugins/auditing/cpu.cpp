// A kernel's output is the first line of its source and its parameter `gives`. Its reading is the
// length of the source times its parameter `cost`. With "fragile" in the source, a risky step
// crashes.
#include <cstdlib>
#include <iostream>

#include "kernel_spec/stage_scope.hpp"
#include "protocol/worker.hpp"
#include "sdk/api/observer.hpp"
#include "sdk/plugin.hpp"
#include "sdk/sanitizer/observer.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

std::string source_of(const cell& cell) {
  const kernel_definition kernel = definition_in(cell.options());
  return *scope_on_target(cell, kernel, 1).file(kernel.stages.front().source);
}

std::string output_of(const cell& cell) {
  const std::string source = source_of(cell);
  return source.substr(0, source.find('\n')) + cell.text("kernel.gives");
}

void compare_outputs(const cell& cell, recorder& /*out*/) {
  if (output_of(cell) != output_of(cell.of_kernel(protocol::baseline)))
    throw wrong_result("y differs from that of " + cell.options().text(protocol::baseline));
}

// The tests' stand-in for the sanitizer reads this.
void run_for_sanitizer(const cell& cell, recorder& /*out*/) {
  std::cerr << "cost=" << cell.text("kernel.cost") << '\n';
}

}  // namespace

void prepare_process(const cell& /*process*/) {
  add_observer(sanitized_pass, run_for_sanitizer);
  add_observer("sanitize",
               [](const sdk::cell& which, recorder& to) { observe_sanitized(which, to, true); });
  add_observer("sustained", [](const sdk::cell& /*which*/, recorder& to) {
    to.record("rounds_at_end", static_cast<double>(to.recall("rounds").size()));
  });
}

void measure(const cell& cell, recorder& out) {
  add_observer("outputs", compare_outputs);
  if (contains(source_of(cell), "fragile") &&
      cell.options().text(protocol::avoided_option).empty()) {
    out.fact(protocol::risk_fact, "odd inputs");
    std::abort();
  }
  const bool has_baseline = cell.options().has(protocol::baseline);
  if (has_baseline) compare_outputs(cell, out);
  out.remember("rounds", out.recall("rounds") + (has_baseline ? '+' : '-'));
  out.fact("verified", out.recall("rounds").front() == '+');
  out.record("rounds_seen", static_cast<double>(out.recall("rounds").size()));
  out.record("reading", static_cast<double>(source_of(cell).size() * cell.count("kernel.cost")));
}

}  // namespace sdk
}  // namespace gpusweep
