#pragma once

#include <cstddef>

// The pixel at (x, y), or the nearest one inside the image.
template <class Pixel>
__device__ Pixel clamped(const Pixel* image, std::size_t stride, int width, int height, int x,
                         int y) {
  return image[min(max(y, 0), height - 1) * stride + min(max(x, 0), width - 1)];
}
