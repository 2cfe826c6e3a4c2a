// One partial sum for each block.
template <class T, int Threads>
__global__ void reduce(const T* __restrict__ values, T* __restrict__ sums, unsigned n) {
  __shared__ T partial[Threads];
  T sum = 0;
  for (unsigned i = blockIdx.x * Threads + threadIdx.x; i < n; i += gridDim.x * Threads)
    sum += values[i];
  partial[threadIdx.x] = sum;
  __syncthreads();
  for (unsigned half = Threads / 2; half > 0; half /= 2) {
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
    __syncthreads();
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

// One for each thread.
template <class T>
__global__ void reduce_simple(const T* values, T* sums, unsigned n) {
  T sum = 0;
  for (unsigned i = threadIdx.x; i < n; i += blockDim.x) sum += values[i];
  sums[threadIdx.x] = sum;
}
