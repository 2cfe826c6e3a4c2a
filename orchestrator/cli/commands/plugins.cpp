#include <iostream>

#include "cli/command.hpp"
#include "report/experiment_schema.hpp"
#include "report/plugin_reference.hpp"

namespace gpusweep {
namespace {

exit_status plugins(workspace& here, const arguments& given) {
  auto chosen =
      transformed(given.all("NAME"), [&](auto& name) { return here.plugins().named(name); });
  if (chosen.empty()) chosen = here.plugins().all();
  if (given.has("--schema")) {
    std::cout << experiment_schema(chosen);
  } else {
    print_plugins(std::cout, chosen, given.style());
  }
  return exit_status::ok;
}

}  // namespace

command plugins_command() {
  return {"plugins",
          "List the plugins with their parameters and metrics",
          {"plugins throughput", "plugins --schema > experiment.schema.json"},
          {{"NAME", arity::many, "", "Only these plugins"},
           {"--schema", arity::flag, "", "Print the JSON Schema of experiment files, for editors"}},
          plugins};
}

}  // namespace gpusweep
