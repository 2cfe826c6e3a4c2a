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

// What the compiler says of an argument, a field or a symbol. Of a pointer or an array, all but the
// first few are about its items.
struct compiled_type {
  bool is_pointer;
  bool is_array;
  std::size_t items;   // over all the dimensions of an array; else 1
  std::size_t offset;  // in its struct
  bool is_stream;

  bool is_const;
  bool is_bool;
  std::size_t bytes;  // 0 for void
  unsigned lanes;     // 0 unless it is a number or a vector
  element_type element;
};

// The name without const, __restrict__, std:: and the star.
std::string base_type_name(const std::string& written);

// Throws std::invalid_argument.
value_type parse_value_type(const std::string& written);

}  // namespace sdk
}  // namespace gpusweep
