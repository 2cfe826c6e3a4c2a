#pragma once

#include <functional>
#include <optional>
#include <span>

#include "experiment/source_tree.hpp"
#include "experiment/yaml/yaml_node.hpp"
#include "model/cell.hpp"
#include "model/measure_settings.hpp"

namespace gpusweep {

// What a kind makes of its section. Each check fails at a node of the file.
struct subject_section {
  manifest_ptr
      plugin;  // a copy with the subject_spec, and with the names that the section declares
  std::vector<kernel_file> files;  // all that any cell needs, sorted by path
  measure_settings defaults;
  std::vector<std::string> warnings;
  bool needs_matrix = true;

  // For any cells that may be measured. A search has far more than it ever lists.
  std::function<void(std::span<const cell>)> check_cells = [](auto) {};

  // For the matrix as a whole, of which `cells` are all or, in a search, examples. Gives warnings.
  std::function<std::vector<std::string>(const yaml::node& matrix, std::span<const cell> cells,
                                         bool is_search)>
      review = [](auto&&...) { return std::vector<std::string>(); };
};

struct subject_files {
  std::string experiment_path;
  const std::vector<kernel_file>* stored;  // that a resumed run began with; else null
  source_origin origin;
};

// One way in which a file says what it measures.
struct subject_kind {
  std::string key;  // of its section, at the top of the file

  // Nothing if the file has no such subject. It also refuses a section that the plugin can't take.
  std::optional<subject_section> (*read)(const yaml::fields& file, const manifest& plugin,
                                         const subject_files& files);

  // Gives a stored run's manifest the section's parameters and metrics. It may read no file, and
  // isn't called for a run that stored none, unless its plugin takes a program.
  void (*add_names)(const yaml::fields& file, manifest& plugin);
};

std::vector<subject_kind>& subject_kinds();

}  // namespace gpusweep
