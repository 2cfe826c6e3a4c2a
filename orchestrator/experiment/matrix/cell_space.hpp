#pragma once

#include "experiment/matrix/matrix.hpp"
#include "search/space.hpp"

namespace gpusweep {

// The cells among which one winner is sought, as the points of a search. It is never expanded. The
// matrix and the axes must outlive it, and one thread at a time may use that matrix.
class cell_space {
 public:
  cell_space(const matrix& whole, const std::vector<axis>& searched, choice fixed);
  cell_space(const cell_space&) = delete;
  cell_space& operator=(const cell_space&) = delete;

  [[nodiscard]] const search::space& points() const { return points_; }
  [[nodiscard]] cell cell_at(const search::point& which) const;

  // None unless the space has a cell with just these settings.
  [[nodiscard]] std::optional<search::point> point_of(const std::string& settings_text) const;

 private:
  bool admits(search::point& candidate) const;

  const matrix* whole_;
  const std::vector<axis>* searched_;
  choice fixed_;
  search::space points_;
  search::point_finder finder_;
};

// The combinations of the axes that aren't searched. Each comes once, without the settings that
// apply to none of its cells, and unless a rule on those axes alone forbids it.
std::vector<choice> groups_of(const matrix& whole, const std::vector<axis>& searched,
                              const std::vector<axis>& others);

}  // namespace gpusweep
