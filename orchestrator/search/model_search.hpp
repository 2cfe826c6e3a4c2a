#pragma once

#include <memory>

#include "search/candidates.hpp"

namespace gpusweep::search {

// Chooses points by one model, which learns from every result that it hears of. searcher.hpp says
// what its functions do.
class model_search {
 public:
  model_search(space of, std::uint64_t seed, const std::vector<earlier_results>& history = {});

  // False if the history says nothing of this space.
  [[nodiscard]] bool has_hints() const { return candidates_->hints() > 0; }

  std::optional<point> propose();
  void expect(const point& which);
  void hear(const point& which, std::optional<merit> earned);

 private:
  [[nodiscard]] std::vector<std::size_t> modelled() const;
  void learn();
  [[nodiscard]] std::vector<float> scores_of(std::span<const float> rows) const;
  std::size_t by_chance(std::span<const std::size_t> listed);
  std::size_t by_model(std::span<const std::size_t> listed);

  std::unique_ptr<candidates> candidates_;
  gaussian_process model_;
  std::vector<std::pair<point, merit>> heard_;
  std::vector<point> awaited_;
  std::vector<point> leaders_;
  std::size_t learned_from_ = 0;
  float best_rank_ = 0;
  bool has_proposed_ = false;
};

}  // namespace gpusweep::search
