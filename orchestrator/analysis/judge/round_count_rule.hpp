#pragma once

#include <vector>

#include "analysis/judge/comparison.hpp"

namespace gpusweep {

// `out_of_reach`: any change is too small for the rounds that are left to show it.
enum class standing : std::uint8_t { open, changed, equivalent, out_of_reach };

// A group-sequential test. It looks at a comparison only after certain numbers of rounds, and
// shares one chance of a false alarm out among those looks and among all the tests.
class round_count_rule {
 public:
  explicit round_count_rule(int most_rounds);

  // How many rounds the next look needs. It is `rounds` itself once they are all spent.
  [[nodiscard]] int next_look(int rounds) const;

  // Likewise for a comparison that is open, which may deserve further looks beyond the most rounds.
  [[nodiscard]] int next_look(int rounds, const comparison& found) const;

  // A p value after so many rounds, raised to allow for the other looks.
  [[nodiscard]] double for_all_looks(double p, int rounds) const;

  // In both, `found` is one of so many tests, and its p allows for the looks.
  [[nodiscard]] static bool shows_change(const comparison& found, std::size_t tests);
  [[nodiscard]] standing standing_of(const comparison& found, int rounds, std::size_t tests) const;

 private:
  std::vector<int> looks_;
};

}  // namespace gpusweep
