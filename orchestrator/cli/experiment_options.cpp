#include "cli/experiment_options.hpp"

#include "experiment/selection.hpp"

namespace gpusweep {

option path_option() {
  return {"PATH", arity::many, "", "Experiment files or directories (default: gpusweep.yaml's)"};
}

std::vector<option> experiment_options() {
  return {path_option(),
          {"--set", arity::many, "K=V", "Replace an axis; repeats, and takes V1,V2"},
          {"--only", arity::many, "K=V", "Keep the cells that match; repeats, and takes V1,V2"}};
}

std::vector<experiment> named_experiments(context& shared, const arguments& given) {
  std::vector<std::filesystem::path> paths(given.all("PATH").begin(), given.all("PATH").end());
  if (paths.empty()) paths = shared.settings().experiments;
  if (paths.empty()) {
    throw input_error(
        "name an experiment file or directory, or list `experiments` in gpusweep.yaml");
  }
  return load_experiments(paths, shared.plugins());
}

std::vector<experiment> chosen_experiments(context& shared, const arguments& given) {
  std::vector<experiment> experiments = named_experiments(shared, given);
  apply_set(experiments, given.all("--set"));
  apply_only(experiments, given.all("--only"));
  return experiments;
}

}  // namespace gpusweep
