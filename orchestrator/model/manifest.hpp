#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/metric.hpp"
#include "model/parameter.hpp"
#include "model/subject_spec.hpp"

namespace gpusweep {

// How `deploy` builds a plugin. Paths are relative to its directory.
struct build_recipe {
  std::optional<std::vector<std::string>> cuda;  // by default every source but the CPU's
  std::optional<std::vector<std::string>> cpu;   // by default cpu.cpp, if there is one
  std::vector<std::string> libraries;            // for the CUDA build, as after -l
};

// What a plugin's plugin.yaml declares.
struct manifest {
  std::string name;
  std::string description;
  int method = 1;
  bool takes_axes = false;
  bool takes_program = false;         // its experiments have a `command:` section
  std::vector<parameter> parameters;  // a parameter's conditions name only earlier ones
  std::vector<declared_metric> metrics;
  std::vector<declared_metric> series;
  build_recipe build;
  std::filesystem::path directory;  // holds plugin.yaml and the libraries
  std::string text;                 // the file, byte for byte

  // An experiment with a subject of its own has a copy of the manifest, with the parameters and
  // metrics that it declares.
  std::shared_ptr<const subject_spec> subject = std::make_shared<const subject_spec>();

  // Lookups take any spelling of a name, and return null if there is none.
  [[nodiscard]] const parameter* find_parameter(std::string_view wanted) const;
  [[nodiscard]] const declared_metric* find_metric(std::string_view wanted) const;

  [[nodiscard]] std::vector<std::string> metrics_of_pass(std::string_view pass_name) const;

  // Also takes METRIC:PART, which is described as that metric but never decides.
  [[nodiscard]] std::optional<declared_metric> describe_metric(std::string_view wanted) const;

  // These throw an input_error, without a position, that suggests the nearest name. A program's
  // `results` may hold any metric, so there an unknown one is given, without a unit.
  [[nodiscard]] const parameter& parameter_named(std::string_view wanted) const;
  [[nodiscard]] declared_metric metric_named(std::string_view wanted) const;

  // `grid` is no parameter, but stands for `blocks` and `threads`.
  [[nodiscard]] bool is_grid(std::string_view key) const;
  [[nodiscard]] bool accepts(std::string_view key) const;

  // One spelling for each key. Letter case tells a file's THREADS from the built-in threads.
  [[nodiscard]] std::string canonical(std::string_view key) const;

  // The settings that `key: text` stands for: two for a grid, else one.
  [[nodiscard]] std::vector<setting_ptr> parse(std::string_view key, std::string_view value) const;
};
using manifest_ptr = std::shared_ptr<const manifest>;

}  // namespace gpusweep
