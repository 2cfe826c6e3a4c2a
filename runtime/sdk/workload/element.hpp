#pragma once

#include <cstddef>
#include <cstdint>

namespace gpusweep {
namespace sdk {

enum class element_type : std::uint8_t {
  float8_e4m3,
  float8_e5m2,
  bfloat16,
  float16,
  float32,
  float64,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64
};

std::size_t size_of(element_type type);
bool is_real(element_type type);

// The real numbers of fewer than 32 bits.
inline bool is_narrow(element_type type) {
  return type <= element_type::float16;
}

// As CUDA C++ spells it.
const char* name_of(element_type type);

// Whether the type has this value. A real one may round it.
bool holds(element_type type, double value);

double load_element(element_type type, const void* data, std::size_t index);
void store_element(element_type type, void* data, std::size_t index, double value);

}  // namespace sdk
}  // namespace gpusweep
