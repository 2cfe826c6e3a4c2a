#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "sdk/api/plugin.hpp"
#include "sdk/counters/formula.hpp"

// CUPTI's range profiler. Everything here throws `unsupported` if it is missing or refuses.
namespace gpusweep {
namespace sdk {

// NVIDIA's name of the device's chip, such as GH100.
std::string chip_of_device(int index);

// Counting takes the device's counters, which costs as much again, and so keeps them until this.
void release_counters();

// Some metrics, scheduled onto one chip's counters. Making it needs no device.
class counter_set {
 public:
  counter_set(const std::string& chip, const std::vector<std::string>& metrics);

  const std::vector<counter_formula>& formulas() const { return formulas_; }

  // The metrics that the chip doesn't have.
  const std::vector<std::string>& unknown() const { return unknown_; }

  // The hardware counts only a few things at once, so this takes as many turns as it needs. Each
  // launches `kernels` kernels, whose readings come in that order.
  std::vector<counter_readings> count(const loop& turn, std::size_t kernels) const;

 private:
  std::vector<const char*> counter_names() const;

  std::shared_ptr<void> host_;
  std::vector<counter_formula> formulas_;
  std::vector<std::string> unknown_;
  std::vector<std::string> counters_;
  std::vector<std::uint8_t> schedule_;
};

}  // namespace sdk
}  // namespace gpusweep
