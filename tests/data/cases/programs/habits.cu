// Programs that each lose time to one cause, and the five questions as their askers describe them.
//
//   nvcc -O2 -g -arch=native habits.cu -o habits && ./habits NAME [fixed]
//
// Each prints the time of its work in microseconds, and copies a result back. The call that
// `diagnose` should name is marked.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>
#include <vector>

static bool fixed = false;

__device__ unsigned long long device_ns() {
  unsigned long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

// It takes at least so long, whatever the card.
__global__ void relax(float* cells, int count, int microseconds) {
  const unsigned long long deadline = device_ns() + 1000ULL * microseconds;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    cells[i] = 0.75f * cells[i] + 1;
  while (device_ns() < deadline) {
  }
}

// Answers each number that the host posts. Either every thread asks the host, or one does for all.
__global__ void serve(volatile int* posted, volatile int* answered, volatile int* relayed,
                      int* arrivals, int steps, bool has_leader) {
  const unsigned long long deadline = device_ns() + 3000000000ULL;
  const bool leads = blockIdx.x == 0 && threadIdx.x == 0;
  for (int step = 1; step <= steps; ++step) {
    volatile int* const source = has_leader && !leads ? relayed : posted;
    while ((!has_leader || threadIdx.x == 0) && *source < step && device_ns() < deadline) {
    }
    if (leads) *relayed = step;
    __syncthreads();
    if (threadIdx.x == 0 && atomicAdd(arrivals, 1) + 1 == step * (int)gridDim.x) *answered = step;
  }
}

// Long enough for the driver to take a while over its PTX.
__global__ void expand(float* cells) {
  float x = cells[threadIdx.x];
#pragma unroll
  for (int i = 0; i < 60; ++i) x = sinf(x + i) * logf(2 + x * x);
  cells[threadIdx.x] = x;
}

static float* zeros(int count) {
  float* made = nullptr;
  cudaMalloc(&made, count * sizeof(float));
  cudaMemset(made, 0, count * sizeof(float));
  cudaDeviceSynchronize();
  return made;
}

static std::vector<cudaStream_t> streams(int count, unsigned flags = cudaStreamDefault) {
  std::vector<cudaStream_t> all(count);
  for (cudaStream_t& each : all) cudaStreamCreateWithFlags(&each, flags);
  return all;
}

static void finish(const float* cells) {
  float some[32];
  cudaDeviceSynchronize();
  cudaMemcpy(some, cells, sizeof(some), cudaMemcpyDeviceToHost);
}

static void work_on_host(int microseconds) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(microseconds);
  while (std::chrono::steady_clock::now() < end) {
  }
}

static void cameras(int count, int frames, int microseconds) {
  const auto lanes = streams(count, fixed ? cudaStreamNonBlocking : cudaStreamDefault);
  float* cells = zeros(count * 512);
  cudaEvent_t lap;
  cudaEventCreate(&lap);
  for (int frame = 0; frame < frames; ++frame) {
    for (int i = 0; i < count; ++i) {
      relax<<<1, 512, 0, lanes[i]>>>(cells + 512 * i, 512, microseconds);
      cudaEventRecord(lap);  // planted: default_stream
    }
  }
  finish(cells);
}

static void pageable_copies() {
  const int count = 6 << 20;
  const auto lanes = streams(1);
  float* cells = zeros(count);
  std::vector<float> image(count, 1);
  float* host = image.data();
  const size_t bytes = count * sizeof(float);
  if (fixed) cudaHostRegister(host, bytes, 0);
  for (int frame = 0; frame < 120; ++frame) {
    host[0] = frame;
    cudaMemcpyAsync(cells, host, bytes, cudaMemcpyHostToDevice, lanes[0]);  // planted: pageable_copies
    relax<<<256, 256, 0, lanes[0]>>>(cells, count, 300);
    cudaStreamSynchronize(lanes[0]);
  }
  if (fixed) cudaHostUnregister(host);
  finish(cells);
}

static void managed(int count, int frames) {
  float* cells = nullptr;
  if (fixed) {
    cudaHostAlloc(&cells, count * sizeof(float), cudaHostAllocMapped);
  } else {
    cudaMallocManaged(&cells, count * sizeof(float));
  }
  for (int frame = 0; frame < frames; ++frame) {
    for (int i = 0; i < count; i += 1024) cells[i] = frame;
    relax<<<count / 256, 256>>>(cells, count, 0);  // planted: managed_faults
    cudaDeviceSynchronize();
  }
  fixed ? cudaFreeHost(cells) : cudaFree(cells);
}

// Only a device without concurrent managed access, such as a Jetson's, has this cause.
static void managed_launch() {
  const auto lanes = streams(2);
  float* cells = zeros(512);
  for (int i = 0; i < 48; ++i) {
    float* idle = nullptr;
    cudaMallocManaged(&idle, 1 << 20);
    idle[0] = 1;
    if (fixed) cudaStreamAttachMemAsync(lanes[1], idle, 0, cudaMemAttachHost);
  }
  for (int frame = 0; frame < 500; ++frame) {
    relax<<<1, 512, 0, lanes[0]>>>(cells, 512, 100);  // planted: managed_launch
    cudaStreamSynchronize(lanes[0]);
  }
  finish(cells);
}

static void deep_queue(int steps, int launches, int count, int microseconds) {
  float* cells = zeros(count);
  for (int step = 0; step < steps; ++step) {
    for (int i = 0; i < launches; ++i)
      relax<<<64, 256>>>(cells, count, microseconds);  // planted: full_queue
    if (fixed && step % 4 == 0) cudaDeviceSynchronize();
  }
  finish(cells);
}

static void resident(int blocks, int threads, int steps) {
  int* flags = nullptr;
  int* seen_by_device = nullptr;
  cudaHostAlloc(&flags, 4096, cudaHostAllocMapped);
  cudaHostGetDevicePointer(&seen_by_device, flags, 0);
  volatile int* const posted = flags;
  volatile int* const answered = flags + 64;
  *posted = *answered = 0;
  int* shared = (int*)zeros(128);
  serve<<<blocks, threads>>>(seen_by_device, seen_by_device + 64, shared, shared + 64, steps, fixed);
  for (int step = 1; step <= steps; ++step) {
    *posted = step;
    while (*answered < step) {
    }
  }
  finish((float*)shared);
}

static void many_threads(int count, bool asks_occupancy) {
  const auto lanes = streams(count);
  float* cells = zeros(count * 32);
  const auto feed = [&](int lane) {
    float result[32];
    for (int i = 0; i < 500; ++i) {
      int blocks = 0;
      if (asks_occupancy) cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, relax, 32, 0);
      relax<<<1, 32, 0, lanes[lane]>>>(cells + 32 * lane, 32, 0);  // planted: launch_contention
      cudaMemcpyAsync(result, cells + 32 * lane, sizeof(result), cudaMemcpyDeviceToHost, lanes[lane]);
    }
  };
  std::vector<std::thread> feeders;
  for (int lane = 0; lane < count; ++lane) {
    if (fixed) {
      feed(lane);
    } else {
      feeders.emplace_back(feed, lane);
    }
  }
  for (std::thread& each : feeders) each.join();
  finish(cells);
}

static void launch_bound() {
  const auto lanes = streams(1);
  float* cells = zeros(256);
  const auto layers = [&] {
    for (int i = 0; i < 150; ++i) relax<<<1, 256, 0, lanes[0]>>>(cells, 256, 0);  // planted: launch_bound
  };
  cudaGraphExec_t model = nullptr;
  if (fixed) {
    cudaGraph_t recorded = nullptr;
    cudaStreamBeginCapture(lanes[0], cudaStreamCaptureModeGlobal);
    layers();
    cudaStreamEndCapture(lanes[0], &recorded);
    cudaGraphInstantiateWithFlags(&model, recorded, 0);
  }
  for (int frame = 0; frame < 100; ++frame) {
    if (fixed) {
      cudaGraphLaunch(model, lanes[0]);
    } else {
      layers();
    }
  }
  finish(cells);
}

static void waits_too_often() {
  float* cells = zeros(256);
  for (int step = 0; step < 5000; ++step) {
    relax<<<1, 256>>>(cells, 256, 12);
    if (!fixed || step % 400 == 0) cudaStreamSynchronize(0);  // planted: waits_too_often
  }
  finish(cells);
}

static void allocates_in_loop() {
  const int count = 8 << 20;
  float* cells = zeros(256);
  float* scratch = nullptr;
  for (int frame = 0; frame < 600; ++frame) {
    if (!fixed || frame == 0) cudaMalloc(&scratch, count * sizeof(float));  // planted: allocates_in_loop
    relax<<<1, 256>>>(scratch, 256, 40);
    relax<<<1, 256>>>(cells, 256, 40);
    if (!fixed) cudaFree(scratch);  // planted: allocates_in_loop
  }
  finish(cells);
}

static void small_copies() {
  const int rows = 720, width = 320;
  float* cells = zeros(rows * width);
  float* image = nullptr;
  cudaMallocHost(&image, rows * width * sizeof(float));
  for (int i = 0; i < rows * width; ++i) image[i] = i % 7;
  const int pieces = fixed ? 1 : rows;
  const size_t bytes = rows / pieces * width * sizeof(float);
  for (int frame = 0; frame < 12; ++frame) {
    for (int row = 0; row < pieces; ++row)
      cudaMemcpy(cells + row * width, image + row * width, bytes, cudaMemcpyHostToDevice);  // planted: small_copies
    relax<<<64, 256>>>(cells, rows * width, 800);
    cudaDeviceSynchronize();
  }
  finish(cells);
}

static void compiles_at_start() {
  float* cells = zeros(256);
  expand<<<1, 256>>>(cells);  // planted: compiles_at_start
  relax<<<1, 256>>>(cells, 256, 50000);
  finish(cells);
}

static void host_bound() {
  float* cells = zeros(256);
  for (int frame = 0; frame < 100; ++frame) {
    if (!fixed) work_on_host(2000);
    relax<<<1, 256>>>(cells, 256, 1000);  // planted: host_bound
    float result[32];
    cudaMemcpy(result, cells, sizeof(result), cudaMemcpyDeviceToHost);
  }
}

int main(int count, char** words) {
  const std::map<std::string, void (*)()> programs = {
      {"default_stream", [] { cameras(3, 80, 900); }},
      {"pageable_copies", pageable_copies},
      {"managed_faults", [] { managed(4 << 20, 30); }},
      {"managed_launch", managed_launch},
      {"full_queue", [] { deep_queue(30, 100, 256, 60); }},
      {"polling_contention", [] { resident(16, 256, 1000); }},
      {"launch_contention", [] { many_threads(8, false); }},
      {"launch_bound", launch_bound},
      {"waits_too_often", waits_too_often},
      {"allocates_in_loop", allocates_in_loop},
      {"small_copies", small_copies},
      {"compiles_at_start", compiles_at_start},
      {"host_bound", host_bound},
      {"persistent-kernel", [] { resident(16, 512, 500); }},
      {"launch-queue", [] { deep_queue(40, 100, 16 << 20, 0); }},
      {"memory-modes", [] { managed(1 << 20, 40); }},
      {"concurrent-kernels", [] { cameras(2, 20, 5000); }},
      {"launch-contention", [] { many_threads(4, true); }}};
  if (count < 2 || programs.count(words[1]) == 0) {
    std::fputs("usage: habits NAME [fixed]\n", stderr);
    return 2;
  }
  fixed = count > 2;
  // It stands for a program that was built without code for this card.
  if (std::string(words[1]) == "compiles_at_start" && !fixed) {
    setenv("CUDA_FORCE_PTX_JIT", "1", 1);
    setenv("CUDA_CACHE_DISABLE", "1", 1);
  }
  cudaFree(nullptr);
  const auto start = std::chrono::steady_clock::now();
  programs.at(words[1])();
  const std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() - start;
  std::printf("%.0f\n", took.count());
  return cudaDeviceSynchronize() != cudaSuccess;
}
