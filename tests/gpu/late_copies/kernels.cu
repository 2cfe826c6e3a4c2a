// Each doubles 256 values in tiles of 64. A hasty one lacks a wait, which a pause hides.
// Bulk stores need compute capability 9.0.
#include <cooperative_groups.h>
#include <cuda_pipeline.h>
#include <cuda/barrier>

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

using step = void (*)(float*, const float*);
__device__ step steps[] = {load};

template <bool is_hasty>
__global__ void loads_by_pointer(const float* x, float* y) {
  __shared__ float tile[64];
  for (int first = 0; first < 256; first += 64) {
    steps[blockIdx.y](&tile[threadIdx.x], x + first + threadIdx.x);
    wait<is_hasty ? 1 : 0>();
    pause_briefly();
    __syncthreads();
    y[blockIdx.x * 256 + first + 63 - threadIdx.x] = 2 * tile[63 - threadIdx.x];
    __syncthreads();
  }
}

// With 16 bytes of alignment it is a bulk copy, on a device that has those.
template <int alignment, bool is_hasty>
__global__ void tracked(const float* x, float* y) {
  __shared__ __align__(128) float tile[64];
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ cuda::barrier<cuda::thread_scope_block> arrived;
  if (threadIdx.x == 0) init(&arrived, blockDim.x);
  __syncthreads();
  for (int first = 0; first < 256; first += 64) {
    cuda::memcpy_async(cooperative_groups::this_thread_block(), tile, x + first,
                       cuda::aligned_size_t<alignment>(sizeof(tile)), arrived);
    if (!is_hasty) arrived.arrive_and_wait();
    pause_briefly();
    __syncthreads();
    y[blockIdx.x * 256 + first + 63 - threadIdx.x] = 2 * tile[63 - threadIdx.x];
    if (is_hasty) arrived.arrive_and_wait();
    __syncthreads();
  }
}

template <bool is_hasty>
void launcher(const float* x, float* y, cudaStream_t stream) {
  loads<is_hasty><<<16, 64, 0, stream>>>(x, y);
}

__global__ void copy(const float* from, float* to) {
  for (unsigned i = blockIdx.x * 256 + threadIdx.x; i < blockIdx.x * 256 + 256; i += 64)
    to[i] = from[i];
}

__global__ void idle() {
  pause_briefly();
}

// The side stream's kernel is short, and so usually ends in time without the wait.
template <bool is_hasty>
void joins(const float* x, float* y, float* between, cudaStream_t stream) {
  static cudaStream_t side = nullptr;
  static cudaEvent_t marker = nullptr;
  if (side == nullptr) {
    cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&marker, cudaEventDisableTiming);
  }
  cudaEventRecord(marker, stream);
  cudaStreamWaitEvent(side, marker);
  plain<<<16, 64, 0, side>>>(x, between);
  cudaEventRecord(marker, side);
  for (int i = 0; i < 3; ++i) idle<<<2, 1, 0, stream>>>();
  if (!is_hasty) cudaStreamWaitEvent(stream, marker);
  copy<<<16, 64, 0, stream>>>(between, y);
  cudaStreamWaitEvent(stream, marker);
}
