#pragma once

#include <functional>
#include <vector>

#include "audit/test_stand.hpp"
#include "sdk/cuda/instance.hpp"
#include "sdk/cuda/subjects/own_kernel.hpp"

namespace gpusweep {
namespace sdk {

// Runs an own kernel on buffers of its own, to learn about it. Nothing that it does is reported as
// a measurement. Host code runs on the legacy stream, which orders all that it may do.
class rehearsal : public test_stand {
 public:
  // `is_guest` if it runs in another kernel's cell, whose device settings it must then neither use
  // nor change. It needs load() first. Throws `unsupported` if there is no room.
  rehearsal(const own_kernel& played, std::size_t lane, bool is_guest = false);

  const own_kernel& played() const { return *played_; }
  const instance& alone() const { return alone_; }

  void load_usual(std::uint32_t seed) { load(tiles_of(played_->descriptor(), seed), usual_paints); }

  // Gives every buffer its first contents again, and waits.
  void refresh() const;

  // On what the buffers hold now. It waits for the whole device.
  void run_again(bool clears_outputs = false) const;

  // Whether the subject has changed nothing since refresh(), by a look from another stream.
  bool is_untouched(cudaStream_t from) const;

  const pipeline& layout() const override { return played_->layout(); }
  void load(std::vector<pattern_tile> inputs, const paints& with) override;
  const std::vector<pattern_tile>& inputs() const override { return inputs_; }
  void repaint(const paints& with) override;
  void run() override;
  std::shared_ptr<void> skew_warps(skew_aim aim) override { return played_->skew_warps(aim); }
  std::shared_ptr<void> start_afresh() override {
    return played_->behaviour().is_host_code ? played_->renew_host_functions() : nullptr;
  }
  const void* read(std::size_t buffer, std::ptrdiff_t offset, std::size_t bytes) override;
  output_view view(std::size_t buffer) override;
  output_view copy_of(std::size_t buffer) override;
  bool surely_holds_input(std::size_t buffer) override;
  bool surely_match(const output_view& found, const output_view& wanted, const tolerance& allowed,
                    unsigned char paint) override;

 private:
  void launch(bool paints_shared_memory) const;

  // Lets `compare` queue comparisons that may set the flag which it is given, and waits for them.
  bool finds_nothing(cudaStream_t on, const std::function<void(unsigned*)>& compare) const;

  const own_kernel* played_;
  bool is_guest_;
  instance alone_;
  std::vector<pattern_tile> inputs_;
  paints paints_ = usual_paints;
  mutable allocation flag_;
};

}  // namespace sdk
}  // namespace gpusweep
