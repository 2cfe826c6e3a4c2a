#pragma once

#include <set>

#include "search/model_search.hpp"

namespace gpusweep::search {

// Seeks the point with the least merit. docs/tuning.md describes the method. The same seed and the
// same results give the same points.
//
// History may mislead for long. So a search with history also makes every try that it would make
// without, in the same order, and only adds others between them.
class searcher {
 public:
  searcher(const space& of, std::uint64_t seed, const std::vector<earlier_results>& history = {});

  // A point that has been neither proposed nor heard of, unless there is none. Several may be
  // proposed before their results come, and those then lie apart.
  std::optional<point> propose();

  // It is being measured, though it wasn't proposed.
  void expect(const point& which);

  // A point that failed has no merit, and counts as worse than any other.
  void hear(const point& which, std::optional<merit> earned);

 private:
  [[nodiscard]] bool is_turn_of_history() const;
  std::optional<point> propose_cold();

  model_search cold_;
  std::optional<model_search> hinted_;
  std::size_t cold_tries_ = 0;
  std::size_t hinted_tries_ = 0;

  // The hinted search's points, of which the cold one learns only when it chooses them itself.
  std::set<point> withheld_;
  std::map<point, std::optional<merit>> withheld_results_;
};

}  // namespace gpusweep::search
