#pragma once

#include <string>

#include "sdk/workload/element.hpp"

namespace gpusweep {
namespace sdk {

// An argument's `type`: a number or one of CUDA's vectors of them, or a pointer to either.
struct value_type {
  element_type element;
  unsigned lanes;  // 4 for float4
  bool is_pointer;

  std::size_t bytes() const { return lanes * size_of(element); }
};

// The name without const, __restrict__, std:: and the star.
std::string base_type_name(const std::string& written);

// Throws std::invalid_argument.
value_type parse_value_type(const std::string& written);

}  // namespace sdk
}  // namespace gpusweep
