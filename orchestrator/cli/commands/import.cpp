#include <iostream>

#include "cli/import_options.hpp"
#include "engine/import_job.hpp"

namespace gpusweep {
namespace {

exit_status import_files(workspace& here, const arguments& given) {
  if (!given.has("FILE")) throw input_error("name a file to import");
  const import_request asked{{given.all("FILE").begin(), given.all("FILE").end()},
                             import_settings_from(here, given),
                             given.has("--replace"),
                             given.has("--as-rounds")};
  table rows{{"file", "added", "updated", "known"}, {}};
  for (auto& [file, runs] : import_into(here.database_path(), asked))
    rows.rows.push_back({file, runs[merge_outcome::added], runs[merge_outcome::updated],
                         runs[merge_outcome::known]});
  print_note(std::cout, "runs imported into " + here.database_path().string(), given.style());
  print_table(std::cout, rows, given.style());
  return exit_status::ok;
}

}  // namespace

command import_command() {
  std::vector<option> options = import_options();
  options.insert(options.end(),
                 {{"--as-rounds", arity::flag, "", "The files are the rounds of one run"},
                  {"--replace", arity::flag, "", "The files correct runs that are stored"},
                  {"FILE", arity::many, "",
                   "A database, an export, CSV, another tool's results, or a folder of these"}});
  return {"import",
          "Add the runs of other files; all of them, or none",
          {"import tx2.db results.csv", "import nvbench-*.json --as-rounds --as-target orin"},
          std::move(options),
          import_files};
}

}  // namespace gpusweep
