#include <iostream>

#include "cli/import_options.hpp"
#include "store/database.hpp"
#include "store/merge.hpp"

namespace gpusweep {
namespace {

exit_status import_files(workspace& here, const arguments& given) {
  const std::filesystem::path database = here.database_path();
  import_settings settings = import_settings_from(here, given);
  if (!std::filesystem::exists(database)) {
    // A refused import must not leave an empty database behind either. A pipe reads only once.
    import_settings rehearsal = settings;
    rehearsal.deliver = [](const run_record& /*dropped*/) {};
    rehearsal.warn = [](const std::string& /*said later*/) {};
    for (const std::string& file : given.all("FILE")) {
      if (std::error_code missing; !std::filesystem::is_fifo(file, missing))
        import_file(file, rehearsal);
    }
  }

  connection db = open_for_writing(database);
  table rows{{"file", "added", "updated", "known"}, {}};
  bool has_numeric_label = false;
  db.write([&] {
    for (const std::string& file : given.all("FILE")) {
      if (std::error_code missing; std::filesystem::equivalent(file, database, missing))
        throw input_error(file + ": this is the database being imported into");
      std::map<merge_outcome, std::int64_t> counts;
      settings.deliver = [&](run_record run) {
        has_numeric_label = has_numeric_label || is_digits(run.info.label);
        ++counts[merge_run(db, std::move(run))];
      };
      import_file(file, settings);
      rows.rows.push_back({file, counts[merge_outcome::added], counts[merge_outcome::updated],
                           counts[merge_outcome::known]});
    }
  });
  if (has_numeric_label)
    settings.warn("some runs have a number as their label; as a RUN, a number is always an id");
  print_note(std::cout, "runs imported into " + database.string(), given.style());
  print_table(std::cout, rows, given.style());
  return exit_status::ok;
}

}  // namespace

command import_command() {
  std::vector<option> options = import_options();
  options.push_back(
      {"FILE", arity::many, "",
       "Another database, our JSON export, CSV, or nvbench or Google Benchmark JSON"});
  return {"import",
          "Add the runs of other files; all of them, or none",
          {"import tx2.db results.csv", "import nvbench.json --as-target orin"},
          std::move(options),
          [](workspace& here, const arguments& given) {
            if (!given.has("FILE")) throw input_error("name a file to import");
            return import_files(here, given);
          }};
}

}  // namespace gpusweep
