// Finds the edges in each frame of a made-up 4K video. docs/slow-program.md makes it faster.
#include <cstdio>
#include <cstdlib>

constexpr int width = 3840;
constexpr int height = 2160;
constexpr int bytes = width * height;

__global__ void find_edges(const unsigned char* in, unsigned char* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const bool is_inside = i + width < bytes;
  out[i] = is_inside ? (abs(in[i + 1] - in[i]) + abs(in[i + width] - in[i])) / 2 : 0;
}

int main() {
  auto* image = static_cast<unsigned char*>(malloc(bytes));
  for (int i = 0; i < bytes; ++i) image[i] = i % 251;
  unsigned char* in = nullptr;
  unsigned char* out = nullptr;
  cudaMalloc(&in, bytes);
  cudaMalloc(&out, bytes);
  long total = 0;
  for (int frame = 0; frame < 500; ++frame) {
    image[frame] = frame;
    cudaMemcpy(in, image, bytes, cudaMemcpyHostToDevice);
    find_edges<<<bytes / 256, 256>>>(in, out);
    cudaMemcpy(image, out, bytes, cudaMemcpyDeviceToHost);
    total += image[frame];
  }
  printf("total %ld\n", total);
  return cudaGetLastError() == cudaSuccess ? 0 : 1;
}
