#include "search/searcher.hpp"

namespace gpusweep::search {
namespace {

// History has so many tries at the start. After them it never has over half as many as the others.
constexpr std::size_t opening_tries = 6;

}  // namespace

searcher::searcher(const space& of, std::uint64_t seed, const std::vector<earlier_results>& history)
    : cold_(of, seed) {
  if (!history.empty() && !hinted_.emplace(of, seed, history).has_hints()) hinted_.reset();
}

void searcher::expect(const point& which) {
  cold_.expect(which);
  if (hinted_) hinted_->expect(which);
}

void searcher::hear(const point& which, std::optional<merit> earned) {
  if (hinted_) hinted_->hear(which, earned);
  if (withheld_.contains(which)) {
    withheld_results_[which] = earned;
  } else {
    cold_.hear(which, earned);
  }
}

bool searcher::is_turn_of_history() const {
  return hinted_tries_ < std::max(opening_tries, cold_tries_ / 2);
}

// A point that history has chosen already costs no try.
std::optional<point> searcher::propose_cold() {
  for (;;) {
    std::optional<point> next = cold_.propose();
    if (!next) return next;
    ++cold_tries_;
    if (withheld_.erase(*next) == 0) return next;
    if (const auto result = withheld_results_.extract(*next)) cold_.hear(*next, result.mapped());
  }
}

std::optional<point> searcher::propose() {
  if (!hinted_) return cold_.propose();
  if (std::optional<point> next = is_turn_of_history() ? hinted_->propose() : std::nullopt) {
    ++hinted_tries_;
    withheld_.insert(*next);
    return next;
  }
  std::optional<point> next = propose_cold();
  if (next) hinted_->expect(*next);
  return next;
}

}  // namespace gpusweep::search
