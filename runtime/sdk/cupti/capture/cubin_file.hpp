#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gpusweep {
namespace sdk {

struct cubin_variable {
  std::string name;
  std::string first_value;
};

// Its __device__ and __constant__ variables, less those that the loader writes addresses into.
// Both throw std::out_of_range for a file that is cut short.
std::vector<cubin_variable> variables_in_cubin(const std::string& cubin);

struct kernel_parameter {
  std::size_t offset;
  std::size_t bytes;
};

// For a driver that can't tell, as those before CUDA 12.4.
std::vector<kernel_parameter> parameters_in_cubin(const std::string& cubin,
                                                  const std::string& entry);

}  // namespace sdk
}  // namespace gpusweep
