#include <iostream>

#include "cli/command.hpp"
#include "store/database.hpp"
#include "store/user_query.hpp"

namespace gpusweep {
namespace {

exit_status sql(context& shared, const arguments& given) {
  connection db = open_existing(shared.database_path());
  print_table(std::cout, run_user_query(db, given.one("QUERY")), shared.style());
  return exit_status::ok;
}

}  // namespace

command sql_command() {
  return {"sql",
          "Run a read-only SQL query",
          {R"(sql "SELECT target, cell, value FROM latest WHERE metric = 'kernel_time'")"},
          {{"QUERY", arity::required, "",
            "Over the views runs, cells, results, latest, rounds, environment and claims"}},
          sql};
}

}  // namespace gpusweep
