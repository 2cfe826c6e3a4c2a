#include <algorithm>
#include <iostream>

#include "base/system/interrupt.hpp"
#include "base/system/side_by_side.hpp"
#include "cli/command.hpp"
#include "engine/target_programs.hpp"
#include "report/commands/target_report.hpp"
#include "targets/probe.hpp"

namespace gpusweep {
namespace {

// Targets on one machine take turns, or each would find the others' probes on its device.
std::vector<std::vector<std::size_t>> by_machine(const std::vector<target>& targets) {
  std::map<std::pair<std::string, std::string>, std::vector<std::size_t>> machines;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const target& where = targets[i];
    machines[{where.ssh_host(), where.slurm ? where.name : ""}].push_back(i);
  }
  return transformed(machines, [](const auto& machine) { return machine.second; });
}

exit_status probe_targets(workspace& here, const arguments& given) {
  const project& settings = here.settings();
  std::vector<std::string> names =
      given.has("TARGET") ? given.all("TARGET") : settings.target_names();
  // A laptop that only drives the fleet has no GPU, and that is no fault.
  const std::size_t required = settings.targets_named(names).size();
  if (!given.has("TARGET")) names.insert(names.end(), {"local", "cpu"});
  const std::vector<target> targets = settings.targets_named(names);

  const plugin_catalog& plugins = here.plugins();
  const auto groups = by_machine(targets);
  defer_interrupts();
  progress_bar console;
  std::vector<probe_result> found(targets.size());
  side_by_side(groups.size(), [&](std::size_t group) {
    for (const std::size_t i : groups[group]) {
      const target& where = targets[i];
      found[i] =
          probe(where, programs_of(where, plugins.all()), *plugins.named("throughput"),
                [&](const std::string& message) { console.say(where.name + ": " + message); });
    }
  });
  print_targets(std::cout, found, given.style());
  const auto is_usable = [](const probe_result& each) { return each.state <= target_state::busy; };
  return std::ranges::all_of(std::span(found).first(required), is_usable)
             ? exit_status::ok
             : exit_status::environment;
}

}  // namespace

command targets_command() {
  return {"targets",
          "Probe each machine, and say what would spoil a measurement",
          {"targets", "targets orin --format json"},
          {{"TARGET", arity::many, "", "Which (default: gpusweep.yaml's, local and cpu)"}},
          probe_targets};
}

}  // namespace gpusweep
