#pragma once

#include <span>

#include "engine/versions/code_version.hpp"

// What in an earlier experiment answers to today's, across renames and changes of the matrix.

namespace gpusweep {

// By their plugins and their files. It is 0 if they have nothing to do with each other.
std::size_t likeness_of(const experiment_info& earlier, const experiment_info& today);

// Whether cells have moved to `today` from another experiment, which was `earlier` and is `now`.
bool has_given_cells(const experiment& earlier, const experiment& now, const experiment& today);

// Where a printed metric has been renamed, the earlier program's output is read as today's is.
experiment with_todays_metrics(experiment earlier, const experiment& today);

// Finds today's cell as the earlier experiment would run it.
class twin_finder {
 public:
  twin_finder(const experiment& earlier, const experiment& today);

  // The earlier experiment's own cell, by its own key. A default may have changed since.
  [[nodiscard]] const cell* listed_twin_of(const cell& today) const;

  // One that its matrix doesn't have.
  [[nodiscard]] std::optional<cell> made_twin_of(const cell& today) const;

 private:
  const manifest* todays_plugin_;
  const manifest* plugin_;
  std::map<std::string, const cell*> by_key_;
  bool has_same_parameters_;
};

// The keys of those of a later experiment's cells that agree with an earlier cell in all that the
// later one can still say.
std::vector<std::string> successors_of(const cell& earlier, const manifest& later,
                                       std::span<const cell> cells);

// Likewise where the parameters are the same, and the new cells have other values in place of some
// of the earlier cell's. Another size is other work, and takes no cell's place.
std::vector<std::string> replacements_of(const cell& earlier, const manifest& later,
                                         std::span<const cell> new_cells);

}  // namespace gpusweep
