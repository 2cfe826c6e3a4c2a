#include "sdk/workload/element.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace gpusweep {
namespace sdk {
namespace {

// A sign, an exponent and a fraction, as in IEEE 754. Without infinities, the highest exponent
// holds numbers too, and only the code of all ones is NaN.
template <class Bits, int FractionBits, bool HasInfinity>
struct narrow_real {
  static constexpr int sign = 1 << (8 * sizeof(Bits) - 1);
  static constexpr int one = 1 << FractionBits;
  static constexpr int least_exponent = 2 - sign / one / 2;
  static constexpr int beyond = HasInfinity ? sign - one : sign - 1;

  explicit narrow_real(double value) {
    const double size = std::min(std::fabs(value), 1e60);
    const int exponent = size < std::ldexp(1, least_exponent) ? least_exponent : std::ilogb(size);
    const double code = (exponent - static_cast<double>(least_exponent)) * one +
                        std::nearbyint(std::ldexp(size, FractionBits - exponent));
    const double magnitude = std::isnan(value) ? sign - 1 : std::fmin(code, beyond);
    bits = static_cast<Bits>(magnitude + (std::signbit(value) ? sign : 0));
  }
  explicit operator double() const {
    const int code = bits % sign;
    const int exponent = code / one;
    double size = std::ldexp(code % one + (exponent > 0 ? one : 0),
                             std::max(exponent, 1) - 1 + least_exponent - FractionBits);
    if (code >= beyond) size = code == beyond && HasInfinity ? HUGE_VAL : std::nan("");
    return bits >= sign ? -size : size;
  }

  Bits bits;
};

struct traits {
  const char* name;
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
traits traits_for(const char* name) {
  // The largest 64-bit integers aren't doubles, and would round up and out of range.
  const auto most = static_cast<double>(std::numeric_limits<T>::max());
  return {name,
          sizeof(T),
          static_cast<double>(std::numeric_limits<T>::lowest()),
          sizeof(T) == 8 ? std::nextafter(most, 0.0) : most,
          load_as<T>,
          store_as<T>};
}

template <class Real>
traits narrow_traits(const char* name) {
  Real largest(0);
  largest.bits = Real::beyond - 1;
  const auto most = static_cast<double>(largest);
  return {name, sizeof(Real), -most, most, load_as<Real>, store_as<Real>};
}

const traits& traits_of(element_type type) {
  static const traits all[] = {narrow_traits<narrow_real<std::uint8_t, 3, false>>("__nv_fp8_e4m3"),
                               narrow_traits<narrow_real<std::uint8_t, 2, true>>("__nv_fp8_e5m2"),
                               narrow_traits<narrow_real<std::uint16_t, 7, true>>("__nv_bfloat16"),
                               narrow_traits<narrow_real<std::uint16_t, 10, true>>("half"),
                               traits_for<float>("float"),
                               traits_for<double>("double"),
                               traits_for<std::int8_t>("int8_t"),
                               traits_for<std::int16_t>("int16_t"),
                               traits_for<std::int32_t>("int32_t"),
                               traits_for<std::int64_t>("int64_t"),
                               traits_for<std::uint8_t>("uint8_t"),
                               traits_for<std::uint16_t>("uint16_t"),
                               traits_for<std::uint32_t>("uint32_t"),
                               traits_for<std::uint64_t>("uint64_t")};
  return all[static_cast<std::size_t>(type)];
}

}  // namespace

std::size_t size_of(element_type type) {
  return traits_of(type).size;
}

bool is_real(element_type type) {
  return type <= element_type::float64;
}

const char* name_of(element_type type) {
  return traits_of(type).name;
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
