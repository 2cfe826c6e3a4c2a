#include "sdk/pattern.hpp"

#include <algorithm>
#include <cstring>

namespace gpusweep {
namespace sdk {

double load_element(element_type type, const void* data, std::size_t index) {
  if (type == element_type::float32) return static_cast<const float*>(data)[index];
  if (type == element_type::float64) return static_cast<const double*>(data)[index];
  return static_cast<const std::uint32_t*>(data)[index];
}

void store_element(element_type type, void* data, std::size_t index, double value) {
  if (type == element_type::float32) {
    static_cast<float*>(data)[index] = static_cast<float>(value);
  } else if (type == element_type::float64) {
    static_cast<double*>(data)[index] = value;
  } else {
    static_cast<std::uint32_t*>(data)[index] = static_cast<std::uint32_t>(value);
  }
}

pattern_tile::pattern_tile(const pattern& source, element_type type)
    : values_(source.period), bytes_(source.period * size_of(type)) {
  for (std::size_t i = 0; i < values_.size(); ++i) {
    values_[i] = source.at(i);
    store_element(type, bytes_.data(), i, values_[i]);
  }
}

void pattern_tile::write(void* to, std::size_t bytes) const {
  for (std::size_t done = 0; done < bytes; done += bytes_.size()) {
    std::memcpy(static_cast<unsigned char*>(to) + done, bytes_.data(),
                std::min(bytes_.size(), bytes - done));
  }
}

}  // namespace sdk
}  // namespace gpusweep
