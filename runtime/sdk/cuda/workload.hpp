#pragma once

#include <functional>
#include <vector>

#include "sdk/api/recorder.hpp"
#include "sdk/cuda/instance.hpp"

namespace gpusweep {
namespace sdk {

// Throws `unsupported` unless that many more bytes are free under the mode.
void require_room_for(memory_mode mode, double bytes);

// A new stream's first thousand launches take several percent longer, so a plugin that times
// launches asks for the `lasting` one. Not if a kernel waits on another stream meanwhile: unlike
// two new streams, the two may share a hardware queue.
enum class stream_choice : std::uint8_t { fresh, lasting };

using stream_maker = std::function<owned_stream(const stream_spec&)>;

// What a cell's four axes describe, for one host thread: a subject, once on each stream,
// with buffers in a memory mode. It starts with its inputs written and nothing queued.
class workload {
 public:
  // Throws `unsupported` if the device can't do it. Reports the resolved grid to `out`.
  workload(const cell& cell, const recorder& out, stream_choice choice = stream_choice::fresh,
           subject_maker make = make_subject);

  // With streams that the plugin makes.
  workload(const cell& cell, const recorder& out, const stream_maker& place);
  ~workload();
  workload(const workload&) = delete;
  workload& operator=(const workload&) = delete;

  const subject& measured() const { return *subject_; }

  // Throws `unsupported` if the subject has none.
  const launch_plan& plan() const;

  const subject_behaviour& behaviour() const { return subject_->behaviour(); }

  // Throws `unsupported` unless the subject can go into a graph.
  void require_capturable() const;

  // A plugin that calls restore() before each sample says so first, while the device is idle.
  void announce_resets(const recorder& out, std::uint64_t runs_in_a_sample = 1);

  // Gives what the subject resets its first contents again, and waits. Most subjects reset nothing.
  void restore();

  // For a subject that remembers its inputs, chooses new ones to be written, and lets it forget the
  // old. restore() does so too.
  void vary_inputs();

  memory_mode mode() const { return mode_; }
  std::vector<instance>& instances() { return instances_; }

  // Whether it has one stream, non-blocking and of the default priority, for which another such
  // could stand in.
  bool has_plain_stream() const { return has_plain_stream_; }

  // What one launch on every stream moves and computes.
  double bytes() const;
  double flops() const;

  // Each of these acts on every stream. See instance.hpp.
  void allocate();
  void release();
  void write_inputs();
  void fill_on_device();
  void to_device();
  void launch();
  void to_host();
  void wait();
  void read_outputs();

  // Each stream copies in, runs and copies out; then the host waits for them all.
  void run_once();

  // A plugin whose last timed run took the data there and back, as run_once() does, says so just
  // before verify(). That then also compares what the timed run wrote, unless the kernel works in
  // place or prepare_verification() has been called.
  void check_timed_outputs() { checks_timed_ = true; }

  // Gives every buffer its first contents again, as at the start.
  void start_over() { reset(0); }

  // Resets the inputs, poisons the outputs, calls `run` a fixed number of times, and compares.
  // `run` takes the data from where the host keeps it and back, as run_once() does.
  // It launches the kernel `launches` times, after zeroing the outputs each time if `clears`.
  void verify(const std::function<void()>& run, unsigned launches = 1, bool clears = false);

  // Finding what the outputs must be may need the device, so call this before occupying it.
  void prepare_verification(unsigned launches, bool clears = false);

  // Under a resident mode, or with the parameter `init: device`. The host then sends no inputs.
  bool fills_on_device() const { return fills_on_device_; }

 private:
  workload(const cell& cell, const recorder& out, stream_choice choice, subject_maker make,
           const stream_maker& place);
  void reset(std::uint32_t seed);
  bool has_timed_pass() const;
  std::uint32_t seed_of(std::size_t instance) const;

  settings options_;
  std::unique_ptr<subject> subject_;
  std::vector<output_judge> judges_;  // of each pass
  memory_mode mode_;
  bool fills_on_device_;
  bool has_plain_stream_ = false;
  bool restores_ = false;
  bool checks_timed_ = false;
  std::uint32_t seed_ = 0;
  std::vector<instance> instances_;
  std::vector<std::vector<pattern_tile>> inputs_;  // of each instance
  volatile std::uint64_t checksum_ = 0;  // keeps the host's reads from being optimised away
};

}  // namespace sdk
}  // namespace gpusweep
