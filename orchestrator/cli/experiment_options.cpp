#include "cli/experiment_options.hpp"

#include "experiment/grouped_numbers.hpp"
#include "experiment/selection.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

fs::path file_or_study(const std::string& given) {
  if (std::error_code unreadable; fs::exists(given, unreadable) || !is_plain(given, "-_"))
    return given;
  const std::vector<std::string> names = study_names();
  if (std::ranges::count(names, given) > 0)
    return library_directory() / "studies" / (given + ".yaml");
  throw input_error(given + ": there is no such file or study" + suggest(given, names));
}

}  // namespace

std::vector<std::string> study_names() {
  std::vector<std::string> names;
  std::error_code missing;
  for (const auto& each : fs::directory_iterator(library_directory() / "studies", missing))
    names.push_back(each.path().stem().string());
  std::ranges::sort(names);
  return names;
}

option path_option() {
  return {"PATH", arity::many, "",
          "Experiment files, directories, or studies by name (default: gpusweep.yaml's)"};
}

std::vector<option> experiment_options() {
  return {path_option(),
          {"--set", arity::many, "K=V", "Replace an axis; repeats, and takes V1,V2"},
          {"--only", arity::many, "K=V", "Keep the cells that match; repeats, and takes V1,V2"}};
}

std::vector<experiment> named_experiments(workspace& here, const arguments& given) {
  std::vector<fs::path> paths = transformed(given.all("PATH"), file_or_study);
  if (paths.empty()) paths = here.settings().experiments;
  if (paths.empty()) {
    throw input_error(
        "name an experiment file or directory, or list `experiments` in gpusweep.yaml");
  }
  std::vector<experiment> experiments = load_experiments(paths, here.plugins());
  for (const experiment& each : experiments) {
    for (const std::string& warning : each.warnings) inform("warning: " + warning);
  }
  return experiments;
}

std::vector<experiment> chosen_experiments(workspace& here, const arguments& given) {
  std::vector<experiment> experiments = named_experiments(here, given);
  for (const std::string& assignment : given.all("--set")) {
    for (const std::string& warning : warn_of_grouped_numbers(assignment))
      inform("warning: " + warning);
  }
  apply_set(experiments, given.all("--set"));
  apply_only(experiments, given.all("--only"));
  return experiments;
}

}  // namespace gpusweep
