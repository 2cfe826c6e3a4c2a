// Prints the bandwidth of a device-to-device cudaMemcpy of 2^26 floats, in GB/s read and written.
#include <algorithm>
#include <iostream>
#include <vector>

#include "sdk/cuda/handles.hpp"
#include "sdk/cuda/service_kernels.hpp"

namespace {

using namespace gpusweep::sdk;

double copy_bandwidth() {
  const std::size_t count = std::size_t(1) << 26U;
  const std::size_t bytes = count * sizeof(float);
  const allocation from = allocate_device(bytes);
  const allocation to = allocate_device(bytes);
  launch_fill(from.get(), element_type::float32, count, {1, 4096, 4093}, nullptr);
  const event start = make_event();
  const event stop = make_event();

  // Many copies between two events, so that the events' own cost doesn't count against cudaMemcpy.
  const int copies = 20;
  std::vector<double> times_us;
  for (int i = 0; i < 15; ++i) {
    GPUSWEEP_CUDA(cudaEventRecord(start.get(), nullptr));
    for (int k = 0; k < copies; ++k) {
      GPUSWEEP_CUDA(cudaMemcpy(to.get(), from.get(), bytes, cudaMemcpyDeviceToDevice));
    }
    GPUSWEEP_CUDA(cudaEventRecord(stop.get(), nullptr));
    GPUSWEEP_CUDA(cudaDeviceSynchronize());
    times_us.push_back(elapsed_us(start, stop) / copies);
  }
  std::sort(times_us.begin(), times_us.end());
  return 2.0 * bytes / times_us[times_us.size() / 2] / 1e3;
}

}  // namespace

int main() {
  try {
    std::cout << copy_bandwidth() << '\n';
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 3;
  }
}
