// Kernels whose counters and energy are easy to work out, for the benchmarks of the instruments.

// They are found by name at run time, so they need external linkage.
// NOLINTBEGIN(misc-use-internal-linkage)
__global__ void gather(const float* x, float* y, unsigned stride) {
  const size_t i = static_cast<size_t>(blockIdx.x) * 256 + threadIdx.x;
  y[i] = x[i * stride];
}

template <int Steps>
__global__ void multiply_add(float* y) {
  float value = static_cast<float>(threadIdx.x) * 1e-3F;
  for (int k = 0; k < Steps; ++k) value = fmaf(value, 0.999F, 0.37F);
  y[static_cast<size_t>(blockIdx.x) * 256 + threadIdx.x] = value;
}

__global__ void chain(float* y, int steps) {
  auto value = static_cast<float>(threadIdx.x);
  for (int k = 0; k < steps; ++k) value = fmaf(value, 0.999F, 0.37F);
  y[threadIdx.x] = value;
}
// NOLINTEND(misc-use-internal-linkage)
