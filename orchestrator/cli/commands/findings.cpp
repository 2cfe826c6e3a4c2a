#include <iostream>

#include "base/utc.hpp"
#include "cli/result_options.hpp"
#include "engine/run/run_origin.hpp"
#include "report/commands/findings_report.hpp"
#include "store/database.hpp"
#include "store/findings/review.hpp"

namespace gpusweep {
namespace {

exit_status list_findings(workspace& here, const arguments& given) {
  const format style = given.style();
  connection db = open_existing(here.database_path());
  std::vector<finding_record> all = findings_on_line(db, line_to_show(db, given.one("--branch")));
  if (given.has("--target")) {
    const std::string target = resolve_target(db, given.one("--target"));
    std::erase_if(all, [&](const finding_record& each) {
      return std::ranges::count(each.targets, target) == 0;
    });
  }
  if (!given.has("--all"))
    std::erase_if(all,
                  [](const finding_record& each) { return each.status != finding_status::open; });
  if (all.empty() && is_for_people(style)) {
    print_note(std::cout, given.has("--all") ? "There is no finding." : "No finding is open.",
               style);
  } else {
    print_findings(std::cout, all, utc_now(), style);
  }
  return exit_status::ok;
}

}  // namespace

command findings_command() {
  return {"findings",
          "List the regressions and failures that are still open, oldest first",
          {"findings", "findings --all --target orin --format json"},
          {{"--all", arity::flag, "", "Also those that are fixed or accepted"},
           {"--target", arity::one, "NAME", "Only those that this target has"},
           branch_option()},
          list_findings};
}

}  // namespace gpusweep
