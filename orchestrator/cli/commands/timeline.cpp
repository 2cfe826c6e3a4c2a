#include <fmt/format.h>
#include <algorithm>
#include <iostream>

#include "base/system/files.hpp"
#include "cli/result_options.hpp"
#include "report/timeline.hpp"

namespace gpusweep {
namespace {

std::vector<const cell_record*> cells_with_trace(const run_record& run, workspace& here,
                                                 const arguments& given) {
  stored_cell_filter filter(here.plugins(), given.all("--only"), "--only");
  std::vector<const cell_record*> found;
  bool matched = false;
  bool was_asked_for = false;
  for (const cell_record& each : run.cells) {
    const cell_identity& id = each.identity;
    if ((given.has("--experiment") && given.one("--experiment") != id.experiment) ||
        !filter.matches(id))
      continue;
    matched = true;
    was_asked_for =
        was_asked_for || run.find_experiment(id.experiment)->measure.takes(timeline_pass);
    if (std::ranges::count(each.attachments, timeline_pass, &attachment::name) > 0)
      found.push_back(&each);
  }
  if (!matched)
    throw input_error(fmt::format("no cell of run {} matches these options", run.info.id));
  if (!found.empty()) return found;
  throw input_error(fmt::format(
      "run {} has no timeline of these cells{}", run.info.id,
      was_asked_for ? ": they didn't run, the target has no CUPTI, or the run was pruned"
                    : "; add `measure: {timeline: true}` to the experiment, and run it again"));
}

exit_status timeline(workspace& here, const arguments& given) {
  const run_record run = chosen_run(here, given, run_detail::everything);
  const std::vector<const cell_record*> cells = cells_with_trace(run, here, given);
  if (!given.has("--output")) {
    write_chrome_trace(std::cout, cells);
    return exit_status::ok;
  }
  write_whole(given.one("--output"), [&](std::ostream& out) { write_chrome_trace(out, cells); });
  inform(fmt::format("wrote {} to {}; open it in Perfetto", counted(cells.size(), "cell"),
                     given.one("--output")));
  return exit_status::ok;
}

}  // namespace

command timeline_command() {
  return {"timeline",
          "Write a run's host calls, kernels, copies and blocks as a Chrome trace",
          {"timeline latest --only streams=2 -o trace.json"},
          {run_argument(),
           {"--experiment", arity::one, "NAME", "Only this experiment"},
           {"--only", arity::many, "K=V", "Only the cells that match; repeats"},
           {"-o,--output", arity::one, "FILE", "Where to write it (default: stdout)"}},
          timeline};
}

}  // namespace gpusweep
