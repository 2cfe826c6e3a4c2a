#include <iostream>

#include "base/quantity.hpp"
#include "cli/import_options.hpp"
#include "engine/compare/differ.hpp"

namespace gpusweep {
namespace {

exit_status diff(workspace& here, const arguments& given) {
  if (given.has("B") == given.has("--between"))
    throw input_error("diff takes two runs, or one run and --between k=a k=b");
  differ compared(here, given.parsed("--margin", parse_fraction),
                  import_settings_from(here, given));
  if (given.has("B")) {
    compared.two_runs(given.one("A"), given.one("B"));
  } else {
    compared.two_values(given.one("A"), given.all("--between").at(0), given.all("--between").at(1));
  }
  print_diff(std::cout, compared.sections(), given.has("--all"), given.style());
  const std::vector<std::string> gaps = compared.targets_not_compared();
  if (!gaps.empty()) {
    inform("nothing was compared on " + join(gaps, ", ") +
           ": no cell has figures on both sides that can be judged");
  }
  return compared.has_finding() || !gaps.empty() ? exit_status::finding : exit_status::ok;
}

}  // namespace

command diff_command() {
  std::vector<option> options = import_options();
  options.insert(options.begin(),
                 {{"A", arity::required, "", "A run, or a file that `import` reads"},
                  {"B", arity::one, "", "Likewise"},
                  {"--between", arity::two, "K=V", "Compare two values of an axis inside run A"},
                  {"--margin", arity::one, "SHARE",
                   "Instead of each experiment's own (5%; with --between 2%)"},
                  {"--all", arity::flag, "", "Show every row, not only the worst 40"}});
  return {"diff",
          "Judge each cell of two runs; exits 1 on a regression, or if none can be judged",
          {"diff latest~1 latest --format markdown", "diff tx2@latest orin@latest",
           "diff latest --between memory=device memory=managed"},
          std::move(options),
          diff};
}

}  // namespace gpusweep
