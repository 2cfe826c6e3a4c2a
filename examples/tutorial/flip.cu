// The program of docs/tutorial.md. It transposes an image back and forth.
#include <cstdio>
#include <utility>
#include <vector>

#include "transpose.cu"  // NOLINT(bugprone-suspicious-include): the tutorial also measures it alone

int main() {
  const unsigned n = 4096;
  std::vector<float> image(std::size_t{n} * n);
  for (std::size_t i = 0; i < image.size(); ++i) image[i] = static_cast<float>(i % 1009) / 7;
  const std::size_t bytes = image.size() * sizeof(float);
  float* in = nullptr;
  float* out = nullptr;
  cudaMalloc(&in, bytes);
  cudaMalloc(&out, bytes);
  cudaMemcpy(in, image.data(), bytes, cudaMemcpyHostToDevice);
  for (int frame = 0; frame < 801; ++frame) {
    transpose<<<dim3(n / TILE, n / TILE), dim3(32, ROWS)>>>(in, out, n);
    std::swap(in, out);
  }
  if (cudaMemcpy(image.data(), in, bytes, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  std::printf("%g\n", image[1]);
}
