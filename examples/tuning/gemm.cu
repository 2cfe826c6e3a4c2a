// A product of square matrices whose side is a multiple of 128. A block makes BM x BN of it, and
// each of its threads TM x TN.
#ifndef BM
#define BM 32
#define BN 32
#define BK 8
#define TM 2
#define TN 2
#define PAD 0
#define STRIDED 0
#endif

#define COLUMNS (BN / TN)
#define THREADS (BM / TM * COLUMNS)

// A thread's columns are next to each other, or else next to those of its neighbours.
__device__ inline int column_of(int thread, int j) {
  return STRIDED != 0 ? thread % COLUMNS + j * COLUMNS : thread % COLUMNS * TN + j;
}

__global__ void __launch_bounds__(THREADS) gemm(const float* a, const float* b, float* c, int n) {
  __shared__ float a_tile[BK][BM + PAD];
  __shared__ float b_tile[BK][BN];
  const int thread = static_cast<int>(threadIdx.x);
  const int top = static_cast<int>(blockIdx.y) * BM;
  const int left = static_cast<int>(blockIdx.x) * BN;
  const int row = thread / COLUMNS * TM;
  float sums[TM][TN] = {};
  for (int start = 0; start < n; start += BK) {
    for (int i = thread; i < BM * BK; i += THREADS)
      a_tile[i % BK][i / BK] = a[(top + i / BK) * n + start + i % BK];
    for (int i = thread; i < BK * BN; i += THREADS)
      b_tile[i / BN][i % BN] = b[(start + i / BN) * n + left + i % BN];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < BK; ++k) {
#pragma unroll
      for (int i = 0; i < TM * TN; ++i)
        sums[i / TN][i % TN] += a_tile[k][row + i / TN] * b_tile[k][column_of(thread, i % TN)];
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < TM * TN; ++i)
    c[(top + row + i / TN) * n + left + column_of(thread, i % TN)] = sums[i / TN][i % TN];
}

__global__ void gemm_simple(const float* a, const float* b, float* c, int n) {
  const int row = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  const int column = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}
