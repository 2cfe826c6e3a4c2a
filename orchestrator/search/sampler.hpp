#pragma once

#include <optional>
#include <random>

#include "search/space.hpp"

namespace gpusweep::search {

// Finds points of a space without expanding it. It chooses one dimension after another, and asks
// each constraint as soon as that has all its dimensions. Effort is counted in choices that were
// tried, never in time, so that a seed means one search.
class sampler {
 public:
  // Seconds of work, after which a space counts as having no further point.
  static constexpr std::int64_t utmost_effort = 40'000'000;

  // The space must outlive this.
  sampler(const space& of, std::uint64_t seed);

  // Every point, unless that is too many.
  std::optional<std::vector<point>> list();

  // These take from `effort`, and give nothing once it is used up.
  std::optional<point> draw(std::int64_t& effort);
  std::optional<point> draw_near(const point& centre, std::int64_t& effort);

  bool admits(point& candidate) const;

  // The distributions of <random> differ between standard libraries.
  std::size_t below(std::size_t limit) { return random_() % limit; }

 private:
  struct level {
    std::size_t dimension;
    std::size_t first_of_group;  // no constraint joins this level to one before that
    std::vector<const constraint*> checks;
  };

  void add_level(std::size_t axis, std::size_t first_of_group);
  bool list_from(std::size_t depth, point& so_far, std::vector<point>& found, std::int64_t& effort);
  bool choose(point& so_far, std::size_t axis, const std::vector<const constraint*>& checks,
              std::int64_t& effort);
  bool is_admitted(point& candidate, std::int64_t& effort) const;

  const space* space_;
  std::mt19937_64 random_;
  std::vector<level> levels_;
  std::vector<const constraint*> all_checks_;
};

}  // namespace gpusweep::search
