#pragma once

#include "kernel_spec/pipeline.hpp"
#include "sdk/workload/kernel_descriptor.hpp"

namespace gpusweep {
namespace sdk {

// What an input holds at the start. Random values depend on the seed and the buffer's name, so two
// kernels get the same ones whatever the order and pitch of their arguments.
pattern_tile contents_of(const own_buffer& buffer, std::uint32_t seed);

// As the kernel's usual inputs, but its random whole numbers keep to one half of their range. The
// halves have no value in common, and are spread alike. Empty if it has no such input that may be
// reset.
std::vector<pattern_tile> contents_from_half(const pipeline& kernel, bool first_half,
                                             std::uint32_t seed);

// The pipeline as the workload sees any kernel.
kernel_descriptor descriptor_of(const pipeline& kernel);

}  // namespace sdk
}  // namespace gpusweep
