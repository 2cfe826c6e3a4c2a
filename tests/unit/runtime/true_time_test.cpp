// The readings here are test data, not measurements.
#include <random>

#include "sdk/workload/periodic_cost.hpp"
#include "sdk/workload/plausibility.hpp"
#include "sdk/workload/slowdown.hpp"
#include "support/catch.hpp"

namespace gpusweep::sdk {
namespace {

// Of about 20 us, with a stall in one run of a hundred.
std::vector<double> disturbed_runs(unsigned seed) {
  std::mt19937 random(seed);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a fixed seed
  std::vector<double> times(1100);
  for (double& each : times)
    each = 20 + static_cast<double>(random() % 100) / 100 + (random() % 100 == 0 ? 500 : 0);
  return times;
}

slowdown followed(const std::function<double(double)>& run_us_at,
                  slowdown::patience waits = slowdown::patience::brief,
                  double rested_us = HUGE_VAL) {
  slowdown seen(waits, rested_us);
  for (double now_us = 0; !seen.is_settled(); now_us += 25 * run_us_at(now_us))
    seen.add(run_us_at(now_us), 25);
  return seen;
}

TEST_CASE("a cost that comes every so many runs is found, and stalls aren't taken for one") {
  const std::size_t period = GENERATE(2U, 3U, 16U, 100U, 256U);
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::vector<double> times = disturbed_runs(seed);
    CHECK(period_of(times) == 1);
    for (std::size_t i = seed % period; i < times.size(); i += period)
      times[i] += 5 * static_cast<double>(period);
    CHECK(period_of(times) == period);
  }
}

TEST_CASE("rare and large costs call for a longer look") {
  std::vector<double> times(600, 20);
  CHECK(!has_spikes(times));
  times[400] = 5000;
  CHECK(has_spikes(times));
  CHECK(period_of(times) == 1);
}

TEST_CASE("two views of a kernel's time may differ by what events and gaps cost, and no more") {
  CHECK(times_that_agree(4.5, 1).holds(0.9));
  CHECK(times_that_agree(74, 1).holds(72));
  CHECK(!times_that_agree(74, 1).holds(3.5));
  CHECK(!times_that_agree(3.7, 1).holds(140));
  CHECK(times_that_agree(40, 16).holds(16));
}

TEST_CASE("a loop that slows down gives its late time, and one that doesn't ends early") {
  const slowdown hot = followed([](double now_us) { return now_us < 60000 ? 171 : 208; });
  CHECK(hot.has_slowed());
  CHECK(hot.burst_us() == 171);
  CHECK(hot.late_times_us() == std::vector<double>{208, 208, 208});

  double last_us = 0;
  CHECK(!followed([&](double now_us) {
           last_us = now_us;
           return now_us > 50000 && now_us < 60000 ? 400 : 171;
         }).has_slowed());
  CHECK(last_us < 300000);
  CHECK(followed([](double) { return 171; }, slowdown::patience::to_the_end).late_times_us() ==
        std::vector<double>{171, 171, 171});
}

TEST_CASE("a heavy load is followed on a device that slows down late, or that has already") {
  const auto heavy = slowdown::patience::for_heavy_load;
  CHECK(followed([](double now_us) { return now_us < 200000 ? 169 : 192; }, heavy).has_slowed());
  CHECK(followed([](double) { return 192; }, heavy, 172).has_slowed());
  CHECK(!followed([](double) { return 169; }, heavy, 172).has_slowed());
}

}  // namespace
}  // namespace gpusweep::sdk
