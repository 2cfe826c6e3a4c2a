#pragma once

#include <vector>

#include "experiment/matrix/exclusions.hpp"
#include "experiment/matrix/requirements.hpp"
#include "model/cell.hpp"

namespace gpusweep {

struct expansion {
  std::vector<cell> cells;
  std::size_t collapsed = 0;  // combinations that turned out to be a cell already listed
  std::size_t ruled_out = 0;  // by `require`
};

// An experiment's `matrix:` section with its `require:`, read but not yet expanded.
class matrix {
 public:
  matrix(manifest_ptr plugin, yaml::node_ptr source, requirements rules);

  // The most cells that it can give, known without expanding it.
  [[nodiscard]] double size() const;

  // Also refuses an `exclude` that matches no cell, and a parameter that applies to none.
  [[nodiscard]] expansion expand() const;

  // The cells when `replacements` take the place of whatever else sets their parameters.
  [[nodiscard]] expansion expand_with(const std::vector<axis>& replacements) const;

  // For a search, which doesn't expand it.
  [[nodiscard]] const manifest& plugin() const { return *plugin_; }
  [[nodiscard]] const std::vector<axis>& axes() const { return axes_; }
  [[nodiscard]] const requirements& rules() const { return rules_; }
  [[nodiscard]] bool has_includes() const { return !includes_.empty(); }
  [[nodiscard]] bool allows(const cell& candidate) const;
  [[noreturn]] void fail_as_empty(std::string_view of_what = " of the matrix") const;

 private:
  expansion cross(const std::vector<axis>& replacements, std::vector<bool>& excluded_any) const;
  void require_applicable(const std::vector<axis>& axes, const std::vector<cell>& cells) const;

  manifest_ptr plugin_;
  yaml::node_ptr source_;
  std::vector<axis> axes_;
  std::vector<const yaml::node*> excludes_;
  exclusions excluded_;
  requirements rules_;
  std::vector<std::vector<axis>> includes_;
};

}  // namespace gpusweep
