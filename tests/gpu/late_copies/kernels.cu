// Each doubles 256 values in tiles of 64. A hasty one lacks a wait, which a pause hides.
// Bulk stores need compute capability 9.0.
#include <cuda_pipeline.h>

__device__ void pause_briefly() {
  for (const long long start = clock64(); clock64() - start < 20000;) {
  }
}

__global__ void plain(const float* x, float* y) {
  for (unsigned i = threadIdx.x; i < 256; i += 64) y[blockIdx.x * 256 + i] = 2 * x[i];
}

__device__ __noinline__ void load(float* to, const float* from) {
  __pipeline_memcpy_async(to, from, 4);
  __pipeline_commit();
}

template <int pending>
__device__ __noinline__ void wait() {
  __pipeline_wait_prior(pending);
}

template <bool is_hasty>
__global__ void loads(const float* x, float* y) {
  __shared__ float tile[64];
  for (int first = 0; first < 256; first += 64) {
    load(&tile[threadIdx.x], x + first + threadIdx.x);
    wait<is_hasty ? 1 : 0>();
    pause_briefly();
    __syncthreads();
    y[blockIdx.x * 256 + first + 63 - threadIdx.x] = 2 * tile[63 - threadIdx.x];
    __syncthreads();
  }
}

template <bool is_hasty>
__global__ void stores(const float* x, float* y) {
  __shared__ __align__(128) float tile[64];
  for (int first = 0; first < 256; first += 64) {
    tile[threadIdx.x] = 2 * x[first + threadIdx.x];
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    if (threadIdx.x == 0) {
      asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 256;" ::"l"(
                       &y[blockIdx.x * 256 + first]),
                   "r"(static_cast<unsigned>(__cvta_generic_to_shared(tile)))
                   : "memory");
      asm volatile("cp.async.bulk.commit_group;" ::: "memory");
      if (!is_hasty) asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
    }
    pause_briefly();
    __syncthreads();
  }
}
