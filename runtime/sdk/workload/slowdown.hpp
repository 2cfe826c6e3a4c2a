#pragma once

#include <cstdint>
#include <vector>

namespace gpusweep {
namespace sdk {

// Follows the time of a run while runs follow each other without pause, and says when that has gone
// on for long enough. A device at its limit of power slows down within a fraction of a second, so a
// loop that hasn't by then ends early.
class slowdown {
 public:
  static constexpr double stretch_us = 5000;

  // How soon it may end. A device can take a few tenths of a second to notice a heavy load.
  enum class patience : std::uint8_t { brief, for_heavy_load, to_the_end };

  // `rested_us` is a run's time as it was measured earlier, since the loop may start on a device
  // that has slowed down already.
  slowdown(patience waits, double rested_us) : patience_(waits), rested_us_(rested_us) {}

  void add(double run_us, int runs);
  bool is_settled() const;

  double burst_us() const;
  bool has_slowed() const;

  // Means over equal parts of the end. A device's clock hunts up and down, so a median would
  // mislead.
  std::vector<double> late_times_us() const;

 private:
  struct stretch {
    double end_us;
    double run_us;
    int runs;
  };

  double mean_between(double from_us, double to_us) const;
  double elapsed_us() const { return stretches_.empty() ? 0 : stretches_.back().end_us; }

  patience patience_;
  double rested_us_;
  std::vector<stretch> stretches_;
};

}  // namespace sdk
}  // namespace gpusweep
