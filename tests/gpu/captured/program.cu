// A program whose kernels reach their data in every way that a capture must follow. It adds a sum
// of its results to sums.txt. With the argument `resident`, its kernel waits for the host.
#include <cooperative_groups.h>
#include <cstring>
#include <fstream>
#include <stdexcept>
#include <vector>

// The project's build gives it another value.
#ifndef DAMPING
#define DAMPING 1
#endif

namespace {

constexpr int count = 1 << 20;
constexpr int threads = 256;
constexpr int blocks = count / threads;
constexpr int side = 1024;

struct rows {
  const float* const* each;
  int number;
};

void require(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

}  // namespace

__constant__ float weights[4];
__device__ float bias;

__device__ int thread_index() {
  return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
}

template <int Steps>
__global__ void polish(const float* in, float* out, int n) {
  const int i = thread_index();
  if (i >= n) return;
  float value = in[i];
  for (int step = 0; step < Steps; ++step)
    value = DAMPING * value + sinf(value + static_cast<float>(step)) / 64;
  out[i] = value;
}

__global__ void in_place(float* values, float factor) {
  values[thread_index()] = values[thread_index()] * factor + 1;
}

__global__ void through_table(rows from, float* out) {
  float sum = bias;
  for (int row = 0; row < from.number; ++row) sum += weights[row] * from.each[row][thread_index()];
  out[thread_index()] = sum;
}

__global__ void from_texture(cudaTextureObject_t image, float* out) {
  const int i = thread_index();
  const int row = i / side;
  out[i] =
      tex2D<float>(image, static_cast<float>(i % side) + 0.25F, static_cast<float>(row) + 0.75F);
}

__global__ void in_segment(const float* in, float* out) {
  out[thread_index()] = 3 * in[thread_index()];
}

__global__ void in_pool(const float* in, float* out) {
  out[thread_index()] = in[thread_index()] - 7;
}

__global__ void in_managed(const float* in, float* out) {
  out[thread_index()] = in[thread_index()] / 3;
}

__global__ void in_graph(const float* in, float* out) {
  extern __shared__ float tile[];
  tile[threadIdx.x] = in[thread_index()];
  __syncthreads();
  out[thread_index()] = tile[blockDim.x - 1 - threadIdx.x];
}

__global__ void cooperates(const float* in, float* between, float* out) {
  between[thread_index()] = in[thread_index()] + 1;
  cooperative_groups::this_grid().sync();
  out[thread_index()] = between[gridDim.x * blockDim.x - 1 - thread_index()];
}

__global__ void in_cluster(const float* in, float* out) {
#if __CUDA_ARCH__ >= 900
  __shared__ float tile[threads];
  const auto cluster = cooperative_groups::this_cluster();
  tile[threadIdx.x] = in[thread_index()];
  cluster.sync();
  out[thread_index()] = cluster.map_shared_rank(tile, cluster.block_rank() ^ 1U)[threadIdx.x];
  cluster.sync();
#endif
}

__global__ void histogram(const float* in, unsigned* bins) {
  atomicAdd(&bins[static_cast<int>(fabsf(in[thread_index()]) * 100) % 64], 1U);
}

// It gives up after about two seconds.
__global__ void resident(const volatile int* flag, int* seen) {
  for (const long long start = clock64(); *flag == 0 && clock64() - start < 4000000000LL;) {
  }
  *seen = *flag;
}

namespace {

float* on_device(float seed) {
  std::vector<float> values(count);
  for (int i = 0; i < count; ++i) values[i] = seed + static_cast<float>(i * 7919LL % 1009) / 503;
  float* made = nullptr;
  require(cudaMalloc(&made, count * sizeof(float)));
  require(cudaMemcpy(made, values.data(), count * sizeof(float), cudaMemcpyHostToDevice));
  return made;
}

double sum_of(const float* device, int n = count) {
  std::vector<float> values(n);
  require(cudaMemcpy(values.data(), device, n * sizeof(float), cudaMemcpyDefault));
  double sum = 0;
  for (int i = 0; i < n; ++i) sum += values[i] * (1.0 + i % 13);
  return sum;
}

double use_table(const float* in, float* out) {
  const float* const each[] = {in, on_device(2), on_device(3)};
  const float** table = nullptr;
  require(cudaMalloc(&table, sizeof(each)));
  require(cudaMemcpy(static_cast<void*>(table), static_cast<const void*>(each), sizeof(each),
                     cudaMemcpyHostToDevice));
  const float factors[] = {0.5F, 0.25F, 2, 9};
  require(cudaMemcpyToSymbol(weights, factors, sizeof(factors)));
  require(cudaMemcpyToSymbol(bias, &factors[3], sizeof(float)));
  for (int frame = 0; frame < 3; ++frame) through_table<<<blocks, threads>>>({table, 3}, out);
  return sum_of(out);
}

double use_texture(const float* in, float* out) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeArray;
  require(cudaMallocArray(&resource.res.array.array, &format, side, side));
  const size_t row = side * sizeof(float);
  require(
      cudaMemcpy2DToArray(resource.res.array.array, 0, 0, in, row, row, side, cudaMemcpyDefault));
  cudaTextureDesc reading = {};
  reading.filterMode = cudaFilterModeLinear;
  reading.addressMode[0] = reading.addressMode[1] = cudaAddressModeClamp;
  cudaTextureObject_t image = 0;
  require(cudaCreateTextureObject(&image, &resource, &reading, nullptr));
  for (int frame = 0; frame < 3; ++frame) from_texture<<<blocks, threads>>>(image, out);
  return sum_of(out);
}

double use_allocators(const float* in) {
  float* segment = nullptr;
  require(cudaMalloc(&segment, size_t{1} << 30U));
  float* const first = segment + (5 << 20);
  float* const second = segment + (99 << 20);
  require(cudaMemcpy(first, in, 4096, cudaMemcpyDefault));
  float* pooled = nullptr;
  require(cudaMallocAsync(&pooled, count * sizeof(float), nullptr));
  float* managed = nullptr;
  require(cudaMallocManaged(&managed, count * sizeof(float)));
  for (int frame = 0; frame < 3; ++frame) {
    in_segment<<<4, threads>>>(first, second);
    in_pool<<<blocks, threads>>>(in, pooled);
    in_managed<<<blocks, threads>>>(in, managed);
  }
  return sum_of(second, 1024) + sum_of(pooled) + sum_of(managed);
}

double use_graph(const float* in, float* out) {
  cudaStream_t stream = nullptr;
  require(cudaStreamCreate(&stream));
  require(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  in_graph<<<blocks, threads, threads * sizeof(float), stream>>>(in, out);
  cudaGraph_t graph = nullptr;
  require(cudaStreamEndCapture(stream, &graph));
  cudaGraphExec_t ready = nullptr;
  require(cudaGraphInstantiateWithFlags(&ready, graph, 0));
  for (int frame = 0; frame < 3; ++frame) require(cudaGraphLaunch(ready, stream));
  return sum_of(out);
}

double use_groups(const float* in, float* out) {
  const float* between = on_device(0);
  void* arguments[] = {static_cast<void*>(&in), static_cast<void*>(&between),
                       static_cast<void*>(&out)};
  for (int frame = 0; frame < 3; ++frame)
    require(
        cudaLaunchCooperativeKernel(reinterpret_cast<void*>(cooperates), 2, threads, arguments));
  const double sum = sum_of(out);
  int has_clusters = 0;
  require(cudaDeviceGetAttribute(&has_clusters, cudaDevAttrClusterLaunch, 0));
  cudaLaunchAttribute pairs = {};
  pairs.id = cudaLaunchAttributeClusterDimension;
  pairs.val.clusterDim = {2, 1, 1};
  const cudaLaunchConfig_t shape = {blocks, threads, 0, nullptr, &pairs, 1};
  for (int frame = 0; frame < 3 * has_clusters; ++frame)
    require(cudaLaunchKernelEx(&shape, in_cluster, in, out));
  return sum + sum_of(out);
}

int feed_resident() {
  int* words = nullptr;
  require(cudaHostAlloc(&words, 2 * sizeof(int), cudaHostAllocMapped));
  words[0] = words[1] = 0;
  resident<<<1, 1>>>(words, words + 1);
  for (const clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 20;) {
  }
  *static_cast<volatile int*>(words) = 7;
  require(cudaDeviceSynchronize());
  return words[1] == 7 ? 0 : 1;
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): the runtime prints it
int main(int argc, char** argv) {
  if (argc > 1 && std::strcmp(argv[1], "resident") == 0) return feed_resident();
  const float* const in = on_device(1);
  float* const out = on_device(0);
  float* const bins = on_device(0);
  require(cudaMemset(bins, 0, count * sizeof(float)));
  for (int frame = 0; frame < 5; ++frame) {
    polish<200><<<count / 32, 32>>>(in, out, count);
    polish<200><<<count / 128, 32>>>(in, out, count / 4);
  }
  for (int frame = 0; frame < 5; ++frame) {
    in_place<<<blocks, threads>>>(out, 0.5F);
    histogram<<<blocks, threads>>>(out, reinterpret_cast<unsigned*>(bins));
  }
  double sum = sum_of(out);
  sum += use_table(in, out);
  sum += use_texture(in, out);
  sum += use_allocators(in);
  sum += use_graph(in, out);
  sum += use_groups(in, out);
  std::ofstream("sums.txt", std::ios::app) << std::hexfloat << sum << '\n';
}
