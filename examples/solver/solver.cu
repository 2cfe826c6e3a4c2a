// A solver that alternates a GPU step with a decision on the host, through handoff.cuh: Newton's
// method for many square roots, until the host sees that the slowest has converged.
//
//   nvcc -I../../runtime/handoff solver.cu -o solver && ./solver
#include <chrono>
#include <cmath>
#include <iostream>
#include <stdexcept>
#include <thread>

#include "handoff.cuh"

namespace {

const unsigned threads = 128;
const unsigned count = 4 * threads;

__global__ void newton(handoff::port port, float* roots) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  handoff::serve(port, [&] { roots[i] = (roots[i] + static_cast<float>(i + 1) / roots[i]) / 2; });
}

void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

float worst_error(const float* roots) {
  float worst = 0;
  for (unsigned i = 0; i < count; ++i) {
    worst = std::fmax(worst, std::fabs(roots[i] * roots[i] / static_cast<float>(i + 1) - 1));
  }
  return worst;
}

void solve() {
  float* roots = nullptr;
  float* on_device = nullptr;
  check(cudaHostAlloc(&roots, count * sizeof(float), cudaHostAllocMapped));
  check(cudaHostGetDevicePointer(&on_device, roots, 0));
  for (unsigned i = 0; i < count; ++i) roots[i] = 1;

  handoff::options options;
  options.idle_seconds = 0.5;
  handoff::channel channel;
  check(channel.open(options));
  std::cout << "a million blocks: "
            << cudaGetErrorName(channel.launch(newton, 1000000, threads, 0, nullptr, on_device))
            << '\n';

  check(channel.launch(newton, count / threads, threads, 0, nullptr, on_device));
  int steps = 0;
  for (; worst_error(roots) > 1e-6F && steps < 100; ++steps) check(channel.step());
  std::cout << "the root of 400 is " << roots[399] << " after " << steps << " steps\n";

  // A host that falls silent doesn't leave the GPU spinning.
  std::this_thread::sleep_for(std::chrono::seconds(2));
  std::cout << "after a long pause: " << cudaGetErrorName(channel.step()) << '\n';
  check(channel.stop());
  check(cudaFreeHost(roots));
}

}  // namespace

int main() {
  try {
    solve();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
