#include "sdk/workload/element.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace gpusweep {
namespace sdk {
namespace {

// IEEE 754's binary16: a sign, 5 bits of exponent and 10 of fraction.
struct half {
  explicit half(double value) {
    const double size = std::fabs(value);
    const int exponent = size < std::ldexp(1, -14) ? -14 : std::ilogb(std::min(size, 65536.0));
    const double code = (exponent + 14) * 1024 + std::nearbyint(std::ldexp(size, 10 - exponent));
    const double magnitude = std::isnan(value) ? 0x7E00 : std::min<double>(code, 0x7C00);
    bits = static_cast<std::uint16_t>(magnitude + (std::signbit(value) ? 0x8000 : 0));
  }
  explicit operator double() const {
    const int exponent = bits / 1024 % 32;
    const int fraction = bits % 1024;
    double size = std::ldexp(fraction + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
    if (exponent == 31) size = fraction == 0 ? HUGE_VAL : std::nan("");
    return bits >= 0x8000 ? -size : size;
  }

  std::uint16_t bits;
};

struct traits {
  std::size_t size;
  double least;
  double most;
  double (*load)(const void* data);
  void (*store)(void* data, double value);
};

template <class T>
double load_as(const void* data) {
  T value(0);
  std::memcpy(&value, data, sizeof(T));
  return static_cast<double>(value);
}

template <class T>
void store_as(void* data, double value) {
  const T stored = static_cast<T>(value);
  std::memcpy(data, &stored, sizeof(T));
}

template <class T>
traits traits_for() {
  // The largest 64-bit integers aren't doubles, and would round up and out of range.
  const auto most = static_cast<double>(std::numeric_limits<T>::max());
  return {sizeof(T), static_cast<double>(std::numeric_limits<T>::lowest()),
          sizeof(T) == 8 ? std::nextafter(most, 0.0) : most, load_as<T>, store_as<T>};
}

const traits& traits_of(element_type type) {
  static const traits all[] = {{2, -65504, 65504, load_as<half>, store_as<half>},
                               traits_for<float>(),
                               traits_for<double>(),
                               traits_for<std::int8_t>(),
                               traits_for<std::int16_t>(),
                               traits_for<std::int32_t>(),
                               traits_for<std::int64_t>(),
                               traits_for<std::uint8_t>(),
                               traits_for<std::uint16_t>(),
                               traits_for<std::uint32_t>(),
                               traits_for<std::uint64_t>()};
  return all[static_cast<std::size_t>(type)];
}

}  // namespace

std::size_t size_of(element_type type) {
  return traits_of(type).size;
}

bool is_real(element_type type) {
  return type <= element_type::float64;
}

bool holds(element_type type, double value) {
  return value >= traits_of(type).least && value <= traits_of(type).most &&
         (is_real(type) || value == std::floor(value));
}

double load_element(element_type type, const void* data, std::size_t index) {
  // Verification's inner loop is nearly always over floats.
  if (type == element_type::float32) return load_as<float>(static_cast<const float*>(data) + index);
  const traits& of = traits_of(type);
  return of.load(static_cast<const char*>(data) + index * of.size);
}

void store_element(element_type type, void* data, std::size_t index, double value) {
  const traits& of = traits_of(type);
  of.store(static_cast<char*>(data) + index * of.size, value);
}

}  // namespace sdk
}  // namespace gpusweep
