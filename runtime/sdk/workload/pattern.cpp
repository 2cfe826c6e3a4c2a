#include "sdk/workload/pattern.hpp"

#include <algorithm>
#include <cstring>

namespace gpusweep {
namespace sdk {

pattern_tile::pattern_tile(const pattern& source, element_type type) : values_(source.period) {
  std::vector<unsigned char> made(source.period * size_of(type));
  for (std::size_t i = 0; i < values_.size(); ++i) {
    values_[i] = source.at(i);
    store_element(type, made.data(), i, values_[i]);
  }
  bytes_ = std::make_shared<const std::vector<unsigned char>>(std::move(made));
}

void pattern_tile::write(void* to, std::size_t bytes) const {
  for (std::size_t done = 0; done < bytes; done += bytes_->size()) {
    std::memcpy(static_cast<unsigned char*>(to) + done, bytes_->data(),
                std::min(bytes_->size(), bytes - done));
  }
}

}  // namespace sdk
}  // namespace gpusweep
