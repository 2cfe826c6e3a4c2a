#include "engine/run/slurm_shares.hpp"

#include <numeric>

namespace gpusweep {

std::vector<std::vector<experiment>> share_out(const std::vector<experiment>& experiments,
                                               int jobs) {
  const auto work = [&](std::size_t i) {
    return experiments[i].cells.size() *
           static_cast<std::size_t>(experiments[i].info.measure.rounds);
  };
  std::vector<std::size_t> largest_first(experiments.size());
  std::iota(largest_first.begin(), largest_first.end(), 0);
  std::ranges::sort(largest_first, [&](std::size_t a, std::size_t b) {
    return std::pair(work(b), a) < std::pair(work(a), b);
  });

  std::vector<std::size_t> loads(std::min(static_cast<std::size_t>(jobs), experiments.size()));
  std::vector<std::size_t> share_of(experiments.size());
  for (const std::size_t i : largest_first) {
    share_of[i] = static_cast<std::size_t>(std::ranges::min_element(loads) - loads.begin());
    loads[share_of[i]] += work(i);
  }
  std::vector<std::vector<experiment>> shares(loads.size());
  for (std::size_t i = 0; i < experiments.size(); ++i)
    shares[share_of[i]].push_back(experiments[i]);
  std::erase_if(shares, [](const auto& share) { return share.empty(); });
  return shares;
}

}  // namespace gpusweep
