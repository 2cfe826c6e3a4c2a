#pragma once

#include <cstddef>

// How kernel bodies share out their data, for a grid of any shape and size. They pass function
// objects, since CUDA 6.5 has no lambdas in device code.
namespace gpusweep {
namespace kernels {

__device__ inline unsigned thread_rank() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
__device__ inline unsigned block_size() {
  return blockDim.x * blockDim.y * blockDim.z;
}
__device__ inline std::size_t block_rank() {
  return blockIdx.x + std::size_t(gridDim.x) * (blockIdx.y + gridDim.y * blockIdx.z);
}
__device__ inline std::size_t block_count() {
  return std::size_t(gridDim.x) * gridDim.y * gridDim.z;
}
__device__ inline std::size_t grid_rank() {
  return block_rank() * block_size() + thread_rank();
}
__device__ inline std::size_t grid_size() {
  return block_count() * block_size();
}

// out[i] = step(a[i], b[i]), in 16-byte accesses. `step` takes a float or a float4. A load whose
// value it ignores is optimised away.
template <class Step>
__device__ void map_floats(const float* a, const float* b, float* out, std::size_t count,
                           Step step) {
  const std::size_t quads = count / 4;
  for (std::size_t i = grid_rank(); i < quads; i += grid_size()) {
    reinterpret_cast<float4*>(out)[i] =
        step(reinterpret_cast<const float4*>(a)[i], reinterpret_cast<const float4*>(b)[i]);
  }
  for (std::size_t i = quads * 4 + grid_rank(); i < count; i += grid_size()) {
    out[i] = step(a[i], b[i]);
  }
}

template <class Element>
__device__ void map_tile(float* out, unsigned side, unsigned tile_x, unsigned tile_y,
                         const Element& element) {
  const unsigned column = tile_x * blockDim.x + threadIdx.x;
  const unsigned row =
      tile_y * (blockDim.y * blockDim.z) + (threadIdx.y + blockDim.y * threadIdx.z);
  if (row < side && column < side) out[std::size_t(row) * side + column] = element(row, column);
}

// out[row][column] = element(row, column) over a square, in tiles of a block's shape.
template <class Element>
__device__ void map_square(float* out, unsigned side, Element element) {
  const unsigned tile_rows = blockDim.y * blockDim.z;

  // A grid that covers the square needs no division, which would cost more than the element.
  if (gridDim.z == 1 && std::size_t(gridDim.x) * blockDim.x >= side &&
      gridDim.y * tile_rows >= side && gridDim.x <= side) {
    map_tile(out, side, blockIdx.x, blockIdx.y, element);
    return;
  }
  const unsigned across = (side + blockDim.x - 1) / blockDim.x;
  const std::size_t tiles = std::size_t(across) * ((side + tile_rows - 1) / tile_rows);
  for (std::size_t tile = block_rank(); tile < tiles; tile += block_count()) {
    map_tile(out, side, static_cast<unsigned>(tile % across), static_cast<unsigned>(tile / across),
             element);
  }
}

}  // namespace kernels
}  // namespace gpusweep
