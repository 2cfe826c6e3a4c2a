#include <iostream>
#include <limits>

#include "base/text.hpp"
#include "base/utc.hpp"
#include "cli/command.hpp"
#include "report/commands/findings_report.hpp"
#include "store/database.hpp"
#include "store/findings/review.hpp"

namespace gpusweep {
namespace {

exit_status accept_one(workspace& here, const arguments& given) {
  const format style = given.style();
  const auto id = given.integer("ID", 1, std::numeric_limits<std::int64_t>::max());
  const std::string why(trim(given.one("--why")));
  if (why.empty()) throw input_error("--why: give the reason, which the report will show");
  connection db = open_to_change(here.database_path());
  const finding_record accepted = accept_finding(db, id.value_or(0), why);
  print_findings(std::cout, {&accepted, 1}, utc_now(), style);
  const auto still_fails = [](const symptom& each) {
    return each.kind != finding_kind::regression && !each.is_fixed();
  };
  if (std::ranges::any_of(accepted.symptoms, still_fails))
    inform("note: `run` and `nightly` still exit 1 while a cell or a claim fails");
  return exit_status::ok;
}

}  // namespace

command accept_command() {
  return {"accept",
          "Close a finding as intended, and take its level as the new baseline",
          {R"(accept 12 --why "the filter now has 7 taps")"},
          {{"ID", arity::required, "", "As `gpusweep findings` lists it"},
           {"--why", arity::required, "TEXT", "The reason, which is kept with the finding"}},
          accept_one};
}

}  // namespace gpusweep
