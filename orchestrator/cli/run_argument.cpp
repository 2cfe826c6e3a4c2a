#include "cli/run_argument.hpp"

#include "store/database.hpp"

namespace gpusweep {

option run_argument() {
  return {"RUN", arity::one, "",
          "An id, a label, latest (the default) or latest~N; TARGET@ may go in front"};
}

run_record chosen_run(context& shared, const arguments& given, run_detail detail) {
  connection db = open_existing(shared.database_path());
  return load_run(db, resolve_run(db, given.has("RUN") ? given.one("RUN") : "latest"), detail);
}

}  // namespace gpusweep
