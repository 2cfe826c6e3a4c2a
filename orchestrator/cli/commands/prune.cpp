#include "store/prune.hpp"

#include <algorithm>
#include <iostream>

#include "base/quantity.hpp"
#include "base/utc.hpp"
#include "cli/command.hpp"
#include "store/database.hpp"
#include "store/reading/run_reader.hpp"

namespace gpusweep {
namespace {

std::string cutoff_for(const std::string& age) {
  const auto parts = split_quantity(age);
  if (!parts || parts->number < 0 || parts->number > 36500 ||
      !std::string_view("days").starts_with(parts->unit)) {
    throw input_error(json_quote(age) + " is not a number of days; write it like 90d");
  }
  return days_before(utc_now(), parts->number);
}

exit_status prune(workspace& here, const arguments& given) {
  const auto keep = given.integer("--keep", 0, 1'000'000'000);
  const std::string cutoff =
      given.parsed("--older-than", cutoff_for).value_or(cutoff_for(keep ? "0" : "90"));
  const raw_data which = given.has("--samples-only") ? raw_data::samples : raw_data::all;
  connection db = (given.has("--dry-run") ? open_existing : open_to_change)(here.database_path());
  std::vector<run_info> runs = list_runs(db);
  std::ranges::reverse(runs);

  std::map<std::string, std::int64_t> seen;
  std::vector<std::int64_t> chosen;
  std::int64_t bytes = 0;
  for (const run_info& run : runs) {
    // An unfinished run needs its samples for the summaries that are still to come.
    if (run.status != run_status::complete || ++seen[run.target] <= keep.value_or(0) ||
        run.started_at > cutoff)
      continue;
    const std::int64_t size = raw_bytes_of(db, run.id, which);
    if (size > 0) chosen.push_back(run.id);
    bytes += size;
  }
  if (!given.has("--dry-run")) drop_raw_data(db, chosen, which);
  print_note(std::cout,
             given.has("--dry-run") ? "raw data that would be dropped" : "raw data dropped",
             given.style());
  print_table(std::cout, {{"runs", "bytes"}, {{std::ssize(chosen), bytes}}}, given.style());
  return exit_status::ok;
}

}  // namespace

command prune_command() {
  return {"prune",
          "Drop old runs' raw samples; results and round medians stay",
          {"prune --older-than 30d", "prune --keep 10 --dry-run"},
          {{"--older-than", arity::one, "DAYS", "Only runs this old (default without --keep: 90d)"},
           {"--keep", arity::one, "N", "Spare each target's newest N runs"},
           {"--samples-only", arity::flag, "", "Keep series, timelines and logs"},
           {"--dry-run", arity::flag, "", "Only say what would be dropped"}},
          prune};
}

}  // namespace gpusweep
