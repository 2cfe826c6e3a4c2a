#include "store/sample_codec.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <optional>

#include "base/error.hpp"

namespace gpusweep {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr unsigned char plain_doubles = 255;
constexpr int most_places = 18;

// An export must import whole, so decoded samples must not be rounded again. Hence all samples are
// judged by one test, and digits are counted as the next number of places would round them.
std::optional<int> places_for(std::span<const double> samples) {
  for (int places = 0; places <= most_places; ++places) {
    const double scale = std::pow(10.0, places);
    const auto fits = [&](double sample) { return std::abs(sample) * scale < 0x1p50; };
    const auto is_exact = [&](double sample) {
      return std::round(sample * scale) / scale == sample;
    };
    const auto keeps_digits = [&](double sample) {
      return sample == 0 || std::round(std::abs(sample) * (10 * scale)) > 1e7;
    };
    if (!std::ranges::all_of(samples, fits)) break;
    if (std::ranges::all_of(samples, is_exact) || std::ranges::all_of(samples, keeps_digits))
      return places;
  }
  return std::nullopt;
}

[[noreturn]] void damaged() {
  throw environment_error("the database holds damaged samples");
}

}  // namespace

std::string encode_samples(std::span<const double> samples) {
  const auto places = places_for(samples);
  std::string blob(1, static_cast<char>(places.value_or(plain_doubles)));
  if (!places) {
    blob.resize(1 + samples.size_bytes());
    std::memcpy(&blob[1], samples.data(), samples.size_bytes());
    return blob;
  }
  const double scale = std::pow(10.0, *places);
  std::int64_t previous = 0;
  for (const double sample : samples) {
    const std::int64_t step = std::llround(sample * scale) - previous;
    previous += step;
    auto bits = static_cast<std::uint64_t>(step >= 0 ? 2 * step : -2 * step - 1);
    for (; bits >= 0x80; bits >>= 7U) blob += static_cast<char>(bits | 0x80U);
    blob += static_cast<char>(bits);
  }
  return blob;
}

std::vector<double> decode_samples(std::string_view blob) {
  if (blob.empty()) damaged();
  const auto places = static_cast<unsigned char>(blob.front());
  blob.remove_prefix(1);
  std::vector<double> samples;
  if (places == plain_doubles && !blob.empty() && blob.size() % sizeof(double) == 0) {
    samples.resize(blob.size() / sizeof(double));
    std::memcpy(samples.data(), blob.data(), blob.size());
    return samples;
  }
  if (places > most_places) damaged();

  const double scale = std::pow(10.0, places);
  std::uint64_t total = 0;  // unsigned, so that a damaged blob can't overflow it
  std::uint64_t bits = 0;
  unsigned shift = 0;
  for (const unsigned char byte : blob) {
    if (shift > 56) damaged();
    bits |= std::uint64_t{byte & 0x7FU} << shift;
    shift += 7;
    if (byte >= 0x80) continue;
    total += (bits & 1U) == 0 ? bits / 2 : ~(bits / 2);
    samples.push_back(static_cast<double>(static_cast<std::int64_t>(total)) / scale);
    bits = 0;
    shift = 0;
  }
  if (shift != 0) damaged();
  return samples;
}

}  // namespace gpusweep
