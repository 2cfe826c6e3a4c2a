#ifndef TILE
#define TILE 16
#endif

__global__ void __launch_bounds__(TILE* TILE)
    matmul_tiled(const float* a, const float* b, float* c, unsigned n) {
  __shared__ float a_tile[TILE][TILE];
  __shared__ float b_tile[TILE][TILE];
  const unsigned row = blockIdx.y * TILE + threadIdx.y;
  const unsigned column = blockIdx.x * TILE + threadIdx.x;
  float sum = 0;
  for (unsigned start = 0; start < n; start += TILE) {
    a_tile[threadIdx.y][threadIdx.x] =
        row < n && start + threadIdx.x < n ? a[row * n + start + threadIdx.x] : 0;
    b_tile[threadIdx.y][threadIdx.x] =
        column < n && start + threadIdx.y < n ? b[(start + threadIdx.y) * n + column] : 0;
    __syncthreads();
    for (int k = 0; k < TILE; ++k) sum += a_tile[threadIdx.y][k] * b_tile[k][threadIdx.x];
    __syncthreads();
  }
  if (row < n && column < n) c[row * n + column] = sum;
}

__global__ void matmul_simple(const float* a, const float* b, float* c, unsigned n) {
  const unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n || column >= n) return;
  float sum = 0;
  for (unsigned k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}
