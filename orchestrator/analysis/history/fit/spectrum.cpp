#include "analysis/history/fit/spectrum.hpp"

#include <bit>
#include <cmath>
#include <numbers>

namespace gpusweep {
namespace {

// The fast Fourier transform, in place. The results' indices have their bits reversed.
void fourier_transform(std::vector<double>& real, std::vector<double>& imaginary) {
  const std::size_t size = real.size();
  std::vector<double> cosines(size / 2, 1);
  std::vector<double> sines(size / 2, 0);
  for (std::size_t known = 1; known < size / 2; known *= 2) {
    const double angle =
        2 * std::numbers::pi * static_cast<double>(known) / static_cast<double>(size);
    const double cosine = std::cos(angle);
    const double sine = std::sin(angle);
    for (std::size_t i = 0; i < known; ++i) {
      cosines[known + i] = cosines[i] * cosine - sines[i] * sine;
      sines[known + i] = sines[i] * cosine + cosines[i] * sine;
    }
  }
  for (std::size_t half = size / 2, stride = 1; half > 0; half /= 2, stride *= 2) {
    for (std::size_t start = 0; start < size; start += 2 * half) {
      for (std::size_t i = 0; i < half; ++i) {
        const std::size_t low = start + i;
        const double re = real[low] - real[low + half];
        const double im = imaginary[low] - imaginary[low + half];
        real[low] += real[low + half];
        imaginary[low] += imaginary[low + half];
        real[low + half] = re * cosines[i * stride] - im * sines[i * stride];
        imaginary[low + half] = re * sines[i * stride] + im * cosines[i * stride];
      }
    }
  }
}

}  // namespace

spectrum::spectrum(std::span<const double> x, run_slots slots) {
  // The zeros after the series put two frequencies or more on each peak.
  const std::size_t size = std::bit_ceil(2 * (slots.back() + 1));
  std::vector<double> real(size);
  std::vector<double> imaginary(size);
  for (std::size_t i = 0; i < x.size(); ++i) real[slots[i]] += x[i];
  fourier_transform(real, imaginary);

  spacing_ = 1 / static_cast<double>(size);
  explained_.resize(size / 2 + 1);
  std::size_t reversed = 0;
  for (double& each : explained_) {
    each = (real[reversed] * real[reversed] + imaginary[reversed] * imaginary[reversed]) * 2 /
           static_cast<double>(x.size());
    std::size_t bit = size / 2;
    for (; (reversed & bit) != 0; bit /= 2) reversed ^= bit;
    reversed |= bit;
  }
}

}  // namespace gpusweep
