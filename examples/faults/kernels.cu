// Six kernels with one fault each, and a twin of each without it.

// A warp that runs down a column touches a sector for every float.
template <bool ByColumn>
__global__ void scale_matrix(const float* x, float* y, unsigned n) {
  const unsigned along = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned across = blockIdx.y * blockDim.y + threadIdx.y;
  const unsigned i = ByColumn ? along * n + across : across * n + along;
  y[i] = 2 * x[i];
}

// Without padding, a column of the tile lies in one bank.
template <unsigned Padding>
__global__ void transpose(const float* x, float* y, unsigned n) {
  __shared__ float tile[32][32 + Padding];
  const unsigned left = blockIdx.x * 32;
  const unsigned top = blockIdx.y * 32;
  for (unsigned k = 0; k < 32; k += 8)
    tile[threadIdx.y + k][threadIdx.x] = x[(top + threadIdx.y + k) * n + left + threadIdx.x];
  __syncthreads();
  for (unsigned k = 0; k < 32; k += 8)
    y[(left + threadIdx.y + k) * n + top + threadIdx.x] = tile[threadIdx.x][threadIdx.y + k];
}

// Each step of a value needs the step before, so only the number of values lets work overlap.
template <int Values>
__global__ void iterate(float* y, int steps, float factor) {
  float values[Values];
#pragma unroll
  for (int k = 0; k < Values; ++k) values[k] = static_cast<float>(threadIdx.x + k);
  for (int i = 0; i < steps; i += 256) {
#pragma unroll
    for (int k = 0; k < 256; ++k) values[k % Values] = fmaf(values[k % Values], factor, 0.5F);
  }
  float sum = 0;
#pragma unroll
  for (int k = 0; k < Values; ++k) sum += values[k];
  y[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

__global__ void scale(const float* x, float* y, unsigned n) {
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    y[i] = 2 * x[i];
}
