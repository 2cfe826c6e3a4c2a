#include "experiment/tune_fields.hpp"

#include "base/text.hpp"
#include "model/results/part.hpp"

namespace gpusweep {

yaml::fields tune_fields(const yaml::node& section) {
  return {section,
          "tune",
          {"over", "minimise", "minimize", "maximise", "maximize", "subject_to", "budget"}};
}

std::pair<const yaml::node*, direction> stated_objective(const yaml::fields& fields) {
  std::pair<const yaml::node*, direction> found{nullptr, direction::lower};
  for (const std::string key : {"minimise", "minimize", "maximise", "maximize"}) {
    const yaml::node* value = fields.find(key);
    if (value == nullptr) continue;
    if (found.first != nullptr)
      value->fail("a search has one objective; make the other a bound, under `subject_to`");
    found = {value, key.starts_with("max") ? direction::higher : direction::lower};
  }
  return found;
}

std::optional<direction> direction_sought(const yaml::node& section, const std::string& name) {
  const auto [stated, better] = stated_objective(tune_fields(section));
  if (stated == nullptr || fold(whole_of(stated->text)) != fold(name)) return std::nullopt;
  return better;
}

}  // namespace gpusweep
