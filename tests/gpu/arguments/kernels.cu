// Each kernel gets one kind of argument, and computes y[i] = 2 * x[i] + 1 through it.
#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <cuda_fp8.h>

namespace groups = cooperative_groups;

__device__ unsigned place() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void simple(const float* x, float* y) {
  y[place()] = 2 * x[place()] + 1;
}

struct line {
  char unused;
  double terms[2];
};

struct job {
  const float* x;
  line through;
  float* y;
};

__global__ void nested(job all) {
  all.y[place()] = static_cast<float>(all.through.terms[0] * all.x[place()] + all.through.terms[1]);
}

__constant__ float terms[2];
__device__ const float* source;

__global__ void symbolic(float* y) {
  y[place()] = terms[0] * source[place()] + terms[1];
}

__global__ void textured(cudaTextureObject_t x, cudaTextureObject_t ones, cudaSurfaceObject_t y) {
  const auto column = static_cast<int>(threadIdx.x);
  const auto row = static_cast<int>(blockIdx.x);
  const auto value = tex2D<float>(x, static_cast<float>(column), static_cast<float>(row));
  surf2Dwrite(2 * value + tex1Dfetch<float>(ones, column), y, 4 * column, row);
}

__global__ void narrow(const float* x, const __nv_bfloat16* two, const __nv_fp8_e4m3* one,
                       float* y) {
  y[place()] = __bfloat162float(two[place()]) * x[place()] + static_cast<float>(one[place()]);
}

__global__ void aliased(const float* x, const float* again, const float* none, const int* order,
                        float* y) {
  const int i = order[place()];
  y[i] = x[i] + again[i] + (none == nullptr ? 1.0F : 0.0F);
}

__global__ void together(const float* x, float* between, float* y) {
  const unsigned mirrored = gridDim.x * blockDim.x - 1 - place();
  between[mirrored] = 2 * x[mirrored];
  groups::this_grid().sync();
  y[place()] = between[place()] + 1;
}

__global__ void roomy(const float* x, float* y) {
  extern __shared__ float staged[];
  staged[15000 + threadIdx.x] = 2 * x[place()];
  __syncthreads();
  y[place()] = staged[15000 + threadIdx.x] + 1;
}

__global__ void clustered(const float* x, float* y) {
#if __CUDA_ARCH__ >= 900
  y[place()] = static_cast<float>(groups::this_cluster().num_blocks()) * x[place()] + 1;
#else
  y[place()] = x[place()];
#endif
}
