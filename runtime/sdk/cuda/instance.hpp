#pragma once

#include <vector>

#include "sdk/cuda/buffer.hpp"
#include "sdk/cuda/download.hpp"
#include "sdk/cuda/subject.hpp"
#include "sdk/workload/verification.hpp"

namespace gpusweep {
namespace sdk {

// One stream's copy of the subject, with its own buffers. Only wait() waits for the device.
class instance {
 public:
  instance(const subject& measured, memory_mode mode, owned_stream stream, std::size_t lane);

  cudaStream_t stream() const { return stream_.get(); }
  const std::vector<void*>& addresses() const { return addresses_; }

  void allocate(std::size_t margin = 0);
  void release();

  // The host's part: both do nothing under a resident mode.
  void write_inputs(const std::vector<pattern_tile>& tiles) const;
  std::uint64_t read_outputs() const;

  // Inputs with contents of their own come from copies that stage() has left on the device.
  void stage(const std::vector<pattern_tile>& tiles);
  void fill_on_device(std::uint32_t seed) const;

  // Poisons the outputs, paints the guards, zeroes scratch space, and restores the subject.
  void poison(const paints& with = usual_paints) const;

  // Gives the buffers with at least this rule their first contents, on the side that has them now,
  // and waits. It needs stage().
  void restore(const std::vector<pattern_tile>& tiles, reset_rule least) const;

  void forget() const { subject_->forget(transfers(), lane_); }

  // Queues the first contents of all that a run may write, with the paints of the latest poison().
  void renew_outputs() const;

  // Queues a comparison of a buffer with its first contents, which sets `differs` if they do.
  void compare_with_first(std::size_t i, unsigned* differs, cudaStream_t on) const;

  // Whether to_device() and to_host() have anything to do.
  bool moves_data() const;

  void to_device(bool with_contents = true) const;
  void launch(const wrapping& how = wrapping()) const { launch_on(stream(), how); }
  void launch_on(cudaStream_t other, const wrapping& how = wrapping()) const {
    is_with_host_ = false;
    if (how.kind == wrapper::plain) {
      subject_->enqueue(addresses_, other, lane_);
    } else {
      subject_->plan()->launch(addresses_, other, how, lane_);
    }
  }
  void clear(std::size_t i, cudaStream_t other) const;
  void clear_outputs_on(cudaStream_t other) const;
  void to_host() const;
  void wait() const { GPUSWEEP_CUDA(cudaStreamSynchronize(transfers())); }

  // While a resident kernel occupies the stream, and perhaps every SM, data moves by copies alone
  // on a second stream. wait() then waits for that one.
  void set_occupied(bool occupied);
  bool is_occupied() const { return side_stream_ != nullptr; }
  void upload_inputs(const std::vector<pattern_tile>& tiles) const;

  const buffer& buffer_at(std::size_t i) const { return buffers_[i]; }

  // Where the host has the buffer, or else from the device. The bytes last until the next call.
  const void* read(std::size_t i, std::ptrdiff_t offset, std::size_t bytes) const;

  // Lets `with` read the outputs where a user of this memory mode would.
  void inspect(const std::function<void(const output_reader&)>& with) const;

 private:
  cudaStream_t transfers() const { return is_occupied() ? side_stream_.get() : stream(); }
  void upload(void* to, const std::vector<unsigned char>& bytes) const;
  void upload_input(std::size_t i, const pattern_tile& tile) const;
  void repeat_tile(std::size_t i) const;
  void paint(std::size_t i, std::ptrdiff_t offset, std::size_t bytes, unsigned char value) const;
  std::size_t bytes_of(std::size_t i) const {
    return static_cast<std::size_t>(argument_at(i).bytes());
  }
  const argument& argument_at(std::size_t i) const { return subject_->descriptor().arguments[i]; }

  struct staged_tile {
    allocation data;
    std::size_t bytes;
    pattern_tile source;
  };

  const subject* subject_;
  memory_mode mode_;
  std::size_t lane_;
  owned_stream stream_;  // outlives the buffers, which may be freed in its order
  owned_stream side_stream_;
  std::vector<buffer> buffers_;
  std::vector<void*> addresses_;
  std::shared_ptr<void> binding_;
  std::size_t margin_ = 0;
  mutable paints paints_ = usual_paints;
  mutable bool is_with_host_ = true;
  std::vector<staged_tile> tiles_;
  mutable downloader downloader_;
};

}  // namespace sdk
}  // namespace gpusweep
