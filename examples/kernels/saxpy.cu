#ifndef UNROLL
#define UNROLL 1
#endif

__global__ void saxpy(int n, float a, const float* __restrict__ x, float* __restrict__ y) {
  const int first = static_cast<int>(blockIdx.x * blockDim.x * UNROLL + threadIdx.x);
#pragma unroll
  for (int k = 0; k < UNROLL; ++k) {
    const int i = first + k * static_cast<int>(blockDim.x);
    if (i < n) y[i] += a * x[i];
  }
}

__global__ void saxpy_simple(int n, float a, const float* x, float* y) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) y[i] += a * x[i];
}
