#include <cmath>
#include <cstdint>

#include "image.cuh"

#ifndef RADIUS
#define RADIUS 1
#endif

namespace camera {

// The brightness of each 2 × 2 cell of a Bayer mosaic.
__global__ void debayer(const std::uint8_t* __restrict__ raw, std::size_t raw_stride,
                        float* __restrict__ gray, std::size_t stride, int width, int height) {
  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (x >= width || y >= height) return;
  const auto at = [&](int right, int down) {
    return static_cast<float>(
        clamped(raw, raw_stride, width, height, x / 2 * 2 + right, y / 2 * 2 + down));
  };
  gray[y * stride + x] =
      std::sqrt(0.3F * at(0, 0) + 0.3F * (at(1, 0) + at(0, 1)) + 0.1F * at(1, 1));
}

// A box filter through a tile in shared memory.
__global__ void blur(const float* __restrict__ gray, float* __restrict__ blurred,
                     std::size_t stride, int width, int height) {
  extern __shared__ float tile[];
  const int columns = static_cast<int>(blockDim.x) + 2 * RADIUS;
  const int rows = static_cast<int>(blockDim.y) + 2 * RADIUS;
  const int left = static_cast<int>(blockIdx.x * blockDim.x);
  const int top = static_cast<int>(blockIdx.y * blockDim.y);
  for (unsigned i = threadIdx.y * blockDim.x + threadIdx.x;
       i < static_cast<unsigned>(columns * rows); i += blockDim.x * blockDim.y) {
    const int at = static_cast<int>(i);
    tile[i] = clamped(gray, stride, width, height, left + at % columns - RADIUS,
                      top + at / columns - RADIUS);
  }
  __syncthreads();

  const int x = left + static_cast<int>(threadIdx.x);
  const int y = top + static_cast<int>(threadIdx.y);
  if (x >= width || y >= height) return;
  float sum = 0;
  for (int down = 0; down <= 2 * RADIUS; ++down) {
    for (int right = 0; right <= 2 * RADIUS; ++right)
      sum += tile[(threadIdx.y + down) * columns + threadIdx.x + right];
  }
  blurred[y * stride + x] = sum / ((2 * RADIUS + 1) * (2 * RADIUS + 1));
}

__global__ void blur_simple(const float* gray, float* blurred, std::size_t stride, int width,
                            int height) {
  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (x >= width || y >= height) return;
  float sum = 0;
  for (int down = -RADIUS; down <= RADIUS; ++down) {
    for (int right = -RADIUS; right <= RADIUS; ++right)
      sum += clamped(gray, stride, width, height, x + right, y + down);
  }
  blurred[y * stride + x] = sum / ((2 * RADIUS + 1) * (2 * RADIUS + 1));
}

}  // namespace camera
