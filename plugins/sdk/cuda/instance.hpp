#pragma once

#include <vector>

#include "sdk/cuda/buffer.hpp"
#include "sdk/cuda/launch_plan.hpp"
#include "sdk/verification.hpp"

namespace gpusweep {
namespace sdk {

// One stream's copy of the kernel, with its own buffers. Only wait() waits for the device.
class instance {
 public:
  instance(const launch_plan& plan, memory_mode mode, const stream_spec& spec);

  cudaStream_t stream() const { return stream_.get(); }
  const std::vector<void*>& addresses() const { return addresses_; }

  void allocate();
  void release();

  // The host's part: both do nothing under a resident mode.
  void write_inputs(const std::vector<pattern_tile>& tiles) const;
  std::uint64_t read_outputs() const;

  void fill_on_device(std::uint32_t seed) const;
  void poison_outputs() const;

  void to_device(bool with_contents = true) const;
  void launch(const wrapping& how = wrapping()) const { launch_on(stream(), how); }
  void launch_on(cudaStream_t other, const wrapping& how = wrapping()) const {
    plan_->code().launch(addresses_, other, how);
  }
  void clear_outputs_on(cudaStream_t other) const;
  void to_host() const;
  void wait() const { GPUSWEEP_CUDA(cudaStreamSynchronize(transfers())); }

  // While a resident kernel occupies the stream, and perhaps every SM, data moves by copies alone
  // on a second stream. wait() then waits for that one.
  void set_occupied(bool occupied);
  bool is_occupied() const { return side_stream_ != nullptr; }
  void upload_inputs(const std::vector<pattern_tile>& tiles) const;

  // Compares the outputs where a user of this memory mode would read them.
  void check(const std::vector<pattern_tile>& before, const verification_pass& pass) const;

 private:
  cudaStream_t transfers() const { return is_occupied() ? side_stream_.get() : stream(); }
  void upload(std::size_t i, const std::vector<unsigned char>& bytes) const;
  const argument& argument_at(std::size_t i) const { return plan_->descriptor().arguments[i]; }

  const launch_plan* plan_;
  memory_mode mode_;
  owned_stream stream_;  // outlives the buffers, which may be freed in its order
  owned_stream side_stream_;
  std::vector<buffer> buffers_;
  std::vector<void*> addresses_;
};

}  // namespace sdk
}  // namespace gpusweep
