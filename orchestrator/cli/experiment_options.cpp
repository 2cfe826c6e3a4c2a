#include "cli/experiment_options.hpp"

#include <fmt/format.h>

#include "engine/run/parallel_runs.hpp"
#include "engine/run/run_origin.hpp"
#include "engine/tune/stored_winners.hpp"
#include "experiment/selection.hpp"
#include "experiment/yaml/grouped_numbers.hpp"
#include "model/secrets/concealed_text.hpp"
#include "store/database.hpp"
#include "store/reading/run_reader.hpp"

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

std::vector<fs::path> named_paths(const arguments& given) {
  return transformed(given.all("PATH"), file_or_study);
}

std::vector<experiment> named_experiments(workspace& here, const arguments& given) {
  std::vector<fs::path> paths = named_paths(given);
  if (paths.empty()) paths = here.settings().experiments;
  if (paths.empty()) {
    throw input_error(
        "name an experiment file or directory, or list `experiments` in gpusweep.yaml");
  }
  std::vector<experiment> experiments = load_experiments(paths, here.plugins(), here.origin());
  for (const experiment& each : experiments) {
    for (const std::string& warning : each.warnings) inform("warning: " + warning);
  }
  return experiments;
}

std::vector<experiment> experiments_as_set(workspace& here, const arguments& given) {
  std::vector<experiment> experiments = named_experiments(here, given);
  for (const std::string& assignment : given.all("--set")) {
    for (const std::string& warning : warn_of_grouped_numbers(assignment))
      inform("warning: " + warning);
  }
  apply_set(experiments, given.all("--set"));
  return experiments;
}

std::vector<experiment> experiments_to_measure(workspace& here, const arguments& given) {
  std::vector<experiment> experiments = experiments_as_set(here, given);
  const std::vector<std::string> lacks =
      transformed(take_winners(here, experiments, chosen_targets(here, given)), &gap::cause);
  if (experiments.empty()) throw input_error(join(lacks, "\n"));
  for (const std::string& each : lacks) inform("warning: " + each);
  apply_only(experiments, given.all("--only"));
  return experiments;
}

std::vector<experiment> experiments_of_that_name(workspace& here, const arguments& given) {
  std::vector<experiment> experiments = experiments_to_measure(here, given);
  std::erase_if(experiments, [&](const experiment& each) {
    return given.has("--experiment") && each.info.name != given.one("--experiment");
  });
  return experiments;
}

option targets_option() {
  return {"--target", arity::many, "NAME",
          "local (the default), cpu, or one of gpusweep.yaml's; repeats"};
}

std::vector<target> chosen_targets(workspace& here, const arguments& given) {
  return here.settings().targets_named(given.has("--target") ? given.all("--target")
                                                             : std::vector<std::string>{"local"});
}

target chosen_target(workspace& here, const arguments& given) {
  return chosen_targets(here, given).front();
}

std::optional<std::int64_t> chosen_seed(const arguments& given) {
  return given.integer("--seed", 0, (std::int64_t{1} << 53U) - 1);
}

std::string chosen_label(const arguments& given) {
  std::string label = given.one("--label");
  if (given.has("--label")) check_label(label);
  return label;
}

run_info chosen_run(workspace& here, const std::vector<experiment>& experiments,
                    const arguments& given) {
  run_info run = new_run(here, experiments);
  run.label = chosen_label(given);
  if (const auto seed = chosen_seed(given)) run.seed = seed;
  return run;
}

void refuse_beside(const arguments& given, std::string_view mode,
                   std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (given.has(name)) throw input_error(fmt::format("{} takes no {}", mode, name));
  }
}

run_record run_to_resume(workspace& here, const arguments& given) {
  connection db = open_existing(here.database_path());
  run_record stored = load_run(db, resolve_run(db, given.one("--resume"), latest_means::unfinished),
                               run_detail::summaries);
  if (given.has("--target") &&
      (given.all("--target").size() > 1 || chosen_target(here, given).name != stored.info.target)) {
    throw input_error(fmt::format("run {} is of target {}", stored.info.id, stored.info.target));
  }
  if (!given.has("PATH")) return stored;
  for (const experiment& each : named_experiments(here, given)) {
    const experiment_info* original = stored.find_experiment(each.info.name);
    // A run leaves out an experiment that has nothing to tune, or no winners.
    if (original == nullptr && (each.tune != nullptr) != (stored.info.kind == run_kind::tuning))
      continue;
    if (original == nullptr || !original->text ||
        *original->text != conceal_text(*each.info.text).text) {
      throw input_error(
          fmt::format("{}: run {} didn't begin with this file; leave it out, since the "
                      "run keeps its own copy",
                      each.where, stored.info.id));
    }
  }
  return stored;
}

}  // namespace gpusweep
