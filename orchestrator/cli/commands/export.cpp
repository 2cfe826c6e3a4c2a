#include <iostream>

#include "base/system/files.hpp"
#include "cli/command.hpp"
#include "exchange/csv/csv_export.hpp"
#include "exchange/json/run_json.hpp"
#include "report/row_stream.hpp"
#include "store/database.hpp"
#include "store/reading/run_reader.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

void write_runs(std::ostream& out, connection& db, const std::vector<std::int64_t>& ids,
                workspace& here, format style) {
  if (style == format::json) {
    out << '[';
    for (const std::int64_t& id : ids) {
      out << (&id == ids.data() ? "\n" : ",\n")
          << run_to_json(load_run(db, id, run_detail::everything));
    }
    out << "\n]\n";
    return;
  }
  std::set<std::string> open_plugins;
  for (const manifest_ptr& each : here.plugins().all()) {
    if (each->takes_program) open_plugins.insert(each->name);
  }
  csv_export rows(open_plugins);
  for (const std::int64_t id : ids) {
    // Only another tool's round can have a value that isn't the median of its samples.
    const run_record run = load_run(db, id, run_detail::summaries);
    const bool is_foreign =
        std::ranges::any_of(run.experiments, &std::string::empty, &experiment_info::plugin);
    rows.add_columns_of(is_foreign ? load_run(db, id, run_detail::everything) : run);
  }
  row_stream stream(out, rows.columns(), format::csv);
  for (const std::int64_t id : ids) {
    rows.write(load_run(db, id, run_detail::everything),
               [&](const auto& row) { stream.write(row); });
  }
  stream.finish();
}

exit_status export_runs(workspace& here, const arguments& given) {
  const fs::path output = given.one("--output");
  const format style = given.style(output.extension() == ".json" ? format::json : format::csv);
  if (is_for_people(style)) throw input_error("export writes csv or json");

  connection db = open_existing(here.database_path());
  db.read([&] {
    std::vector<std::int64_t> ids;
    for (const std::string& name : given.all("RUN")) ids.push_back(resolve_run(db, name));
    for (const run_info& run : given.has("RUN") ? std::vector<run_info>() : list_runs(db))
      ids.push_back(run.id);
    const auto write = [&](std::ostream& out) { write_runs(out, db, ids, here, style); };
    if (output.empty()) {
      write(std::cout);
    } else {
      write_whole(output, write);
    }
  });
  return exit_status::ok;
}

}  // namespace

command export_command() {
  return {"export",
          "Write runs as CSV (the samples of ok cells) or JSON (everything)",
          {"export latest > samples.csv", "export -o backup.json"},
          {{"RUN", arity::many, "", "Which runs (default: all)"},
           {"-o,--output", arity::one, "FILE",
            "Instead of stdout; a name ending in .json chooses JSON"}},
          export_runs};
}

}  // namespace gpusweep
