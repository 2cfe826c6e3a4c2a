// The kernel of docs/tutorial.md, with the fault that the tutorial finds.
#ifndef TILE
#define TILE 32
#endif
#ifndef ROWS
#define ROWS 8
#endif

// Each block reads a tile by rows, and writes it by columns. n is a multiple of TILE.
__global__ void transpose(const float* in, float* out, unsigned n) {
  __shared__ float tile[TILE][TILE];
  const unsigned left = blockIdx.x * TILE;
  const unsigned top = blockIdx.y * TILE;
  for (unsigned y = threadIdx.y; y < TILE; y += ROWS) {
    for (unsigned x = threadIdx.x; x < TILE; x += 32) tile[y][x] = in[(top + y) * n + left + x];
  }
  __syncthreads();
  for (unsigned y = threadIdx.y; y < TILE; y += ROWS) {
    for (unsigned x = threadIdx.x; x < TILE; x += 32) out[(left + y) * n + top + x] = tile[x][y];
  }
}

// Slow, but plainly right.
__global__ void simple(const float* in, float* out, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n * n) out[i] = in[i % n * n + i / n];
}
