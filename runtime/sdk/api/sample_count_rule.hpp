#pragma once

#include <cstddef>
#include <vector>

namespace gpusweep {
namespace sdk {

// Decides when one round has enough samples of a metric: when their median is steady, the time
// budget is spent, or the most samples are taken, but never before the fewest.
class sample_count_rule {
 public:
  static const std::size_t most_warm_up_runs = 20;

  // A round `is_brief` if so many others follow that each can do with fewer samples.
  sample_count_rule(std::size_t min_samples, std::size_t max_samples, double budget_us,
                    bool is_brief = false);

  // How many samples may be enough. The default rounds of these give a p99 its 100.
  static std::size_t step(bool is_brief) { return is_brief ? 10 : 16; }

  std::size_t max_samples() const { return max_samples_; }

  bool is_warm(std::size_t runs, double elapsed_us) const;

  // Allocates nothing.
  bool is_done(const std::vector<double>& samples, double elapsed_us);

 private:
  bool is_steady(const std::vector<double>& samples);

  std::size_t min_samples_;
  std::size_t max_samples_;
  double budget_us_;
  bool is_brief_;
  std::vector<double> sorted_;
};

}  // namespace sdk
}  // namespace gpusweep
