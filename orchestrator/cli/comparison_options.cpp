#include "cli/comparison_options.hpp"

#include "base/quantity.hpp"
#include "cli/experiment_options.hpp"

namespace gpusweep {

option margin_option() {
  return {"--margin", arity::one, "SHARE",
          "Between two versions, instead of each experiment's own (2%)"};
}

comparison_settings comparison_settings_from(const arguments& given) {
  comparison_settings made;
  made.margin = given.parsed("--margin", parse_fraction);
  if (const auto rounds =
          given.integer("--rounds", fewest_rounds_to_judge, measure_settings::most_rounds))
    made.most_rounds = static_cast<int>(*rounds);
  return made;
}

versions chosen_versions(workspace& here, const arguments& given) {
  return {here, experiments_to_measure(here, given), given.all("--set"), given.all("--only")};
}

}  // namespace gpusweep
