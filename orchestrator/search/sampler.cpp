#include "search/sampler.hpp"

#include <numeric>

namespace gpusweep::search {
namespace {

constexpr std::size_t most_listed = 40'000;
constexpr std::int64_t effort_to_list = 800'000;

// The last word on a point makes a whole cell.
constexpr std::int64_t effort_to_admit = 8;

bool all_hold(const std::vector<const constraint*>& checks, const point& candidate) {
  return std::ranges::all_of(checks, [&](const auto* each) { return each->holds(candidate); });
}

}  // namespace

sampler::sampler(const space& of, std::uint64_t seed) : space_(&of), random_(seed) {
  for (const constraint& each : of.constraints) all_checks_.push_back(&each);
  const auto is_open = [&](std::size_t axis) {
    return std::ranges::count(levels_, axis, &level::dimension) == 0;
  };
  // Next comes a constraint that shares a dimension with those before, and needs few more.
  const auto urgency = [&](const constraint* each) {
    const auto open = static_cast<std::size_t>(std::ranges::count_if(each->dimensions, is_open));
    return std::pair(open == each->dimensions.size(), open);
  };
  std::size_t group = 0;
  for (std::vector<const constraint*> left = all_checks_; !left.empty();) {
    const auto next = std::ranges::min_element(left, {}, urgency);
    const std::vector<std::size_t>& needed = (*next)->dimensions;
    if (urgency(*next).first) group = levels_.size();
    for (const std::size_t each : needed) {
      if (is_open(each)) add_level(each, group);
    }
    std::ranges::find_first_of(levels_.rbegin(), levels_.rend(), needed.begin(), needed.end(), {},
                               &level::dimension)
        ->checks.push_back(*next);
    left.erase(next);
  }
  for (std::size_t each = 0; each < of.dimensions.size(); ++each) {
    if (is_open(each)) add_level(each, levels_.size());
  }
}

void sampler::add_level(std::size_t axis, std::size_t first_of_group) {
  levels_.push_back({axis, first_of_group, {}});
}

std::optional<std::vector<point>> sampler::list() {
  if (!space_->listed.empty()) return space_->listed;
  std::vector<point> found;
  point so_far(levels_.size());
  std::int64_t effort = effort_to_list;
  if (!list_from(0, so_far, found, effort)) return std::nullopt;
  return found;
}

bool sampler::list_from(std::size_t depth, point& so_far, std::vector<point>& found,
                        std::int64_t& effort) {
  if (depth == levels_.size()) {
    if (point usual = so_far; is_admitted(usual, effort) && usual == so_far) found.push_back(usual);
    return found.size() <= most_listed;
  }
  const level& here = levels_[depth];
  for (std::uint32_t i = 0; i < space_->dimensions[here.dimension].size(); ++i) {
    so_far[here.dimension] = i;
    if (--effort < 0) return false;
    if (all_hold(here.checks, so_far) && !list_from(depth + 1, so_far, found, effort)) return false;
  }
  return true;
}

// A stride that shares no factor with their number visits every choice once.
bool sampler::choose(point& so_far, std::size_t axis, const std::vector<const constraint*>& checks,
                     std::int64_t& effort) {
  const std::size_t size = space_->dimensions[axis].size();
  std::size_t stride = 1 + below(size);
  while (std::gcd(stride, size) != 1) ++stride;
  for (std::size_t left = size, at = below(size); left > 0 && --effort >= 0; --left) {
    at = (at + stride) % size;
    so_far[axis] = static_cast<std::uint32_t>(at);
    if (all_hold(checks, so_far)) return true;
  }
  return false;
}

bool sampler::is_admitted(point& candidate, std::int64_t& effort) const {
  effort -= effort_to_admit;
  return space_->admits(candidate);
}

bool sampler::admits(point& candidate) const {
  return all_hold(all_checks_, candidate) && space_->admits(candidate);
}

std::optional<point> sampler::draw(std::int64_t& effort) {
  point made(levels_.size());
  for (std::size_t depth = 0; effort > 0;) {
    if (depth == levels_.size()) {
      if (is_admitted(made, effort)) return made;
      depth = 0;
    } else if (choose(made, levels_[depth].dimension, levels_[depth].checks, effort)) {
      ++depth;
    } else {
      depth = levels_[depth].first_of_group;
    }
  }
  return std::nullopt;
}

// One dimension moves, mostly not far, and sometimes a second. If that breaks a constraint, another
// one makes up for it.
std::optional<point> sampler::draw_near(const point& centre, std::int64_t& effort) {
  while (!centre.empty() && --effort > 0) {
    point made = centre;
    for (int moves = below(3) == 0 ? 2 : 1; moves > 0; --moves) {
      const std::size_t moved = below(made.size());
      const std::size_t size = space_->dimensions[moved].size();
      const std::size_t step = 1 + below(std::max<std::size_t>(1, size >> below(8)));
      made[moved] =
          static_cast<std::uint32_t>((made[moved] + (below(2) == 0 ? step : size - step)) % size);
    }
    if (!all_hold(all_checks_, made) && !choose(made, below(made.size()), all_checks_, effort))
      continue;
    if (is_admitted(made, effort)) return made;
  }
  return std::nullopt;
}

}  // namespace gpusweep::search
