#include <thrust/execution_policy.h>
#include <thrust/sort.h>
#include <algorithm>
#include <cub/device/device_reduce.cuh>
#include <numeric>

cudaError_t cub_sum(const int* values, int* sum, int n, void* space, size_t space_bytes,
                    cudaStream_t stream) {
  return cub::DeviceReduce::Sum(space, space_bytes, values, sum, n, stream);
}

// Thrust allocates its own space, and waits for the device.
void thrust_sort(int* keys, int n, cudaStream_t stream) {
  thrust::sort(thrust::cuda::par.on(stream), keys, keys + n);
}

void host_sum(const int* values, int* sum, int n) {
  *sum = std::accumulate(values, values + n, 0);
}

void host_sort(int* keys, int n) {
  std::sort(keys, keys + n);
}
