#include <fmt/format.h>
#include <iostream>

#include "base/quantity.hpp"
#include "base/system/interrupt.hpp"
#include "cli/experiment_options.hpp"
#include "engine/capture/capture_job.hpp"
#include "model/readable.hpp"

namespace gpusweep {
namespace {

using outcome = capture_row::outcome;

table table_of(const std::vector<capture_row>& rows, bool is_readable) {
  table made{{"kernel", "launch", "share", "blocks", "threads", "bytes", "in_program", "replay",
              "status", "source"},
             {}};
  if (!is_readable) made.columns.emplace_back("note");
  const auto amount = [&](std::optional<double> value, const char* unit) {
    if (!value) return field();
    return is_readable ? field(readable(*value, unit)) : field(*value);
  };
  constexpr std::array statuses{"verified", "unverified", "failed"};
  for (const capture_row& each : rows) {
    made.rows.push_back(
        {each.kernel, maybe(each.number), amount(100 * each.share, "%"), each.chosen.blocks,
         each.chosen.threads, each.number ? amount(static_cast<double>(each.bytes), "B") : field(),
         amount(static_cast<double>(each.chosen.time_ns) / 1e3, "us"), amount(each.replay_us, "us"),
         statuses.at(static_cast<std::size_t>(each.status)), maybe(each.source)});
    if (!is_readable) made.rows.back().push_back(maybe(each.note));
  }
  return made;
}

exit_status capture(workspace& here, const arguments& given) {
  if (!given.has("PROGRAM")) throw input_error("name a program after --");
  capture_settings settings;
  settings.folder = given.has("--output") ? given.one("--output") : "captured";
  settings.program = given.all("PROGRAM").front();
  settings.pattern = given.one("--kernel");
  settings.launch = given.integer("--launch", 1, std::numeric_limits<int>::max());
  settings.duration = given.parsed("--duration", parse_duration);
  if (settings.duration && settings.duration->count() <= 0)
    throw input_error("--duration must be more than 0");
  settings.notify = inform;
  const format style = given.style();
  const target where = chosen_target(here, given);
  const diagnosed_program program = program_of_command(given.all("PROGRAM"), here.plugins(), where);
  defer_interrupts();
  const std::vector<capture_row> rows = capture_program(program, where, here.plugins(), settings);
  print_table(std::cout, table_of(rows, is_for_people(style)), style);
  for (const capture_row& each : rows) {
    if (is_for_people(style) && !each.note.empty())
      print_note(std::cout,
                 fmt::format("{}, {} blocks: {}", each.kernel, each.chosen.blocks, each.note),
                 style);
  }
  std::cout.flush();
  const auto failures = std::ranges::count(rows, outcome::failed, &capture_row::status);
  if (failures < std::ssize(rows))
    inform(fmt::format("`gpusweep run {}` measures them", settings.folder.string()));
  return failures == 0 ? exit_status::ok : exit_status::finding;
}

}  // namespace

command capture_command() {
  return {
      "capture",
      "Make experiments of a program's kernels, with their real data",
      {"capture -- ./app frame.png", "capture --kernel 'blur*' --launch 10 -o kernels -- ./app"},
      {{"PROGRAM", arity::rest, "", "After --: a program to run as it is, and its arguments"},
       {"--target", arity::one, "NAME", "Where the program runs (default: local)"},
       {"--kernel", arity::one, "PATTERN",
        "The kernels with this in their names (default: those with 90% of the time)"},
       {"--launch", arity::one, "N",
        "A kernel's Nth launch, instead of a typical one of each size"},
       {"--duration", arity::one, "TIME", "Stop the program after so long"},
       {"-o,--output", arity::one, "DIR", "The folder for the experiments (default: captured)"}},
      capture};
}

}  // namespace gpusweep
