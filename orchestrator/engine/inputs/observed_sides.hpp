#pragma once

#include "engine/inputs/shared_reads.hpp"

namespace gpusweep {

// One side of a cell whose program is to be observed.
struct observed_side {
  cell_name name;
  const cell_version* side;
  const experiment* today;
  manifest_ptr plugin;
  std::optional<program_reads> reads;  // none if the target can't load the plugin

  // It is the working tree's, and only tells which files are the cell's own.
  bool is_optional = false;
};

// A plugin of the repository may never have been built, so `command` starts its program.
manifest_ptr plugin_to_observe(workspace& here, const version& of, const cell_version& side);

// Fills in the `reads` of each, where an optional side comes right after its twin. Gives why the
// target can't be used, or nothing.
std::string observe_on(const target& where, std::optional<std::chrono::nanoseconds> wait,
                       const std::filesystem::path& root, const shared_reads& shared,
                       std::vector<observed_side>& all);

}  // namespace gpusweep
