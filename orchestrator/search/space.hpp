#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "model/cell.hpp"

// What a search chooses from. Nothing in this folder measures, reads or writes anything.
namespace gpusweep::search {

// The position of a choice in each dimension.
using point = std::vector<std::uint32_t>;

// An axis that is searched. One choice may set several parameters.
using dimension = std::vector<value_map>;

// A quick test that rules points out, and reads only some of their dimensions.
struct constraint {
  std::vector<std::size_t> dimensions;
  std::function<bool(const point&)> holds;
};

struct space {
  std::vector<dimension> dimensions;
  std::vector<constraint> constraints;

  // The last word on a point that the constraints allow. Where several points are one cell, it
  // changes each into the same one of them.
  std::function<bool(point&)> admits = [](point& /*any*/) { return true; };

  // If there are any, the space has no others.
  std::vector<point> listed;
};

// Finds the point for a cell's values. A dimension of which they say nothing gets its first choice.
class point_finder {
 public:
  explicit point_finder(const std::vector<dimension>& dimensions);

  // None if a value is none of the choices.
  [[nodiscard]] std::optional<point> find(const value_map& values) const;

  // Whether they say anything of that dimension.
  [[nodiscard]] bool covers(const value_map& values, std::size_t which) const;

 private:
  // By the names that a choice sets, and then by its values.
  using index =
      std::map<std::vector<std::string>, std::map<std::vector<std::string>, std::uint32_t>>;

  std::vector<index> dimensions_;
};

// The space that holds just these cells. It has a dimension for each parameter that varies.
space space_of(const std::vector<value_map>& cells);

}  // namespace gpusweep::search
