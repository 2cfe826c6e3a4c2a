#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "experiment/matrix/matrix.hpp"
#include "experiment/plugin_catalog.hpp"
#include "experiment/source_tree.hpp"
#include "experiment/tune_section.hpp"
#include "model/claim.hpp"
#include "model/results/run.hpp"

namespace gpusweep {

// One validated YAML document.
struct experiment {
  experiment_info info;
  manifest_ptr plugin;
  std::string where;  // file:line:column
  matrix axes;
  std::vector<cell> cells;
  std::size_t collapsed = 0;
  std::vector<claim> claims;
  std::vector<std::string> warnings;

  // With this, `cells` at first has one for each winner, with the defaults on the searched axes.
  // Then the stored winners may take their place, and `winners` has the keys of each target's.
  std::shared_ptr<const tuning> tune;
  std::map<std::string, std::set<std::string>> winners;
};

// By its name alone.
bool is_experiment_file(const std::filesystem::path& file);

// Of all the experiments in the same file as this one.
std::vector<std::string> experiment_names(const experiment_info& one);

std::vector<experiment> parse_experiments(const std::string& bytes, const std::string& file,
                                          const plugin_catalog& plugins,
                                          const source_origin& origin = {});

// A stored run's experiment, with the sources that the run began with.
experiment restore_experiment(const experiment_info& stored, const plugin_catalog& plugins);

// What the names in a stored experiment mean: its plugin's manifest, with its own parameters first.
// The default plugin stands in for one that isn't known here, since it declares the four axes.
manifest stored_manifest(const experiment_info& stored, const plugin_catalog& plugins);

// A directory means its *.yaml and *.yml files, less gpusweep.yaml. Names must be unique.
std::vector<experiment> load_experiments(const std::vector<std::filesystem::path>& paths,
                                         const plugin_catalog& plugins,
                                         const source_origin& origin = {});

}  // namespace gpusweep
