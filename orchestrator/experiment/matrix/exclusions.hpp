#pragma once

#include <map>
#include <unordered_map>

#include "experiment/matrix/axis.hpp"

namespace gpusweep {

// A matrix's `exclude` entries, indexed so that a cell's test doesn't grow with their number.
class exclusions {
 public:
  void add(const std::vector<axis>& entry);

  // Whether any entry matches the cell. Those that do are marked in `matched`, by their position.
  bool match(const cell& candidate, std::vector<bool>& matched) const;

 private:
  using by_values = std::unordered_map<std::string, std::vector<std::size_t>>;

  std::size_t count_ = 0;
  std::map<std::vector<std::string>, by_values> by_names_;
  std::vector<std::pair<std::size_t, cell_filter>> wide_;  // with too many combinations to list
};

}  // namespace gpusweep
