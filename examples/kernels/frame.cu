struct frame {
  int2 size;
  float* pixels;
};

__constant__ float weights[3];

// The texture clamps its coordinates, so the edges need no special case.
__global__ void filter(cudaTextureObject_t image, frame to) {
  const auto x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const auto y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (x >= to.size.x || y >= to.size.y) return;
  float sum = 0;
  for (int k = 0; k < 3; ++k)
    sum += weights[k] * tex2D<float>(image, static_cast<float>(x + k - 1), static_cast<float>(y));
  to.pixels[y * to.size.x + x] = sum;
}

__global__ void filter_simple(const float* image, const float* weights, float* pixels, int width,
                              int height) {
  const auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i >= width * height) return;
  const int x = i % width;
  pixels[i] = weights[0] * image[x > 0 ? i - 1 : i] + weights[1] * image[i] +
              weights[2] * image[x < width - 1 ? i + 1 : i];
}
