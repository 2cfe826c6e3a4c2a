#include <iostream>

#include "cli/command.hpp"
#include "store/database.hpp"
#include "store/reading/user_query.hpp"

namespace gpusweep {
namespace {

std::string stem_of(const embedded_file& query) {
  return std::string(query.name.substr(0, query.name.rfind('.')));
}

std::string saved_query(const std::string& name) {
  std::vector<std::string> names;
  for (const embedded_file& query : embedded::queries()) {
    if (stem_of(query) == fold(name) || query.name == name) return std::string(query.text);
    names.push_back(stem_of(query));
  }
  throw input_error("unknown saved query " + json_quote(name) + suggest(name, names));
}

// Each query's first line is a comment that says what it answers.
table saved_queries() {
  table rows{{"name", "answers"}, {}};
  for (const embedded_file& query : embedded::queries()) {
    rows.rows.push_back({stem_of(query), split(query.text, '\n').front().substr(3)});
  }
  return rows;
}

exit_status sql(workspace& here, const arguments& given) {
  if (given.has("--list")) {
    print_table(std::cout, saved_queries(), given.style());
    return exit_status::ok;
  }
  if (given.has("QUERY") == given.has("--saved"))
    throw input_error("sql takes a query or --saved NAME; --list shows the saved ones");
  const std::string query =
      given.has("QUERY") ? given.one("QUERY") : saved_query(given.one("--saved"));
  connection db = open_existing(here.database_path());
  print_table(std::cout, run_user_query(db, query), given.style());
  return exit_status::ok;
}

}  // namespace

command sql_command() {
  return {"sql",
          "Run a read-only SQL query",
          {R"(sql "SELECT target, cell, value FROM latest WHERE metric = 'kernel_time'")",
           "sql --saved side_by_side"},
          {{"QUERY", arity::one, "",
            "Over the views runs, cells, results, latest, rounds, environment and claims"},
           {"--saved", arity::one, "NAME", "Run one of the saved queries"},
           {"--list", arity::flag, "", "List the saved queries"}},
          sql};
}

}  // namespace gpusweep
