#include "sdk/cuda/workload.hpp"
#include "sdk/plugin.hpp"

namespace gpusweep {
namespace sdk {
namespace {

class device_copy : public subject {
 public:
  explicit device_copy(const cell& cell) : short_by_(cell.count("bytes_short")) {
    described_.arguments = {{"x", element_type::float32, role::in, cell.count("elements")},
                            {"y", element_type::float32, role::out, cell.count("elements")}};
    described_.arguments[1].expect = [](const std::vector<pattern_tile>& before,
                                        unsigned /*runs*/) {
      return [&before](std::uint64_t i) { return before[0][i]; };
    };
  }

  const kernel_descriptor& descriptor() const override { return described_; }

  void enqueue(const std::vector<void*>& buffers, cudaStream_t stream,
               std::size_t /*lane*/) const override {
    GPUSWEEP_CUDA(cudaMemcpyAsync(buffers[1], buffers[0],
                                  described_.arguments[0].bytes() - short_by_, cudaMemcpyDefault,
                                  stream));
  }

 private:
  kernel_descriptor described_;
  std::uint64_t short_by_;
};

std::unique_ptr<subject> make_copy(const cell& cell, std::size_t /*lanes*/) {
  return std::unique_ptr<subject>(new device_copy(cell));
}

}  // namespace

void measure(const cell& cell, recorder& out) {
  workload work(cell, out, stream_choice::fresh, make_copy);
  out.sample("total_time", [&] { return time_us([&] { work.run_once(); }); });
  work.verify([&] { work.run_once(); });
}

}  // namespace sdk
}  // namespace gpusweep
