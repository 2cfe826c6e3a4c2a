#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sdk/api/recorder.hpp"
#include "sdk/cuda/check.hpp"
#include "sdk/cuda/launch_plan.hpp"
#include "sdk/workload/verification.hpp"

namespace gpusweep {
namespace sdk {

// What was found out about a subject before it is timed.
struct subject_behaviour {
  // It isn't ours, so its first run on a stream may set up much, and is never timed.
  bool is_host_code = false;

  // Its enqueue() waits for the device, or starts work before its stream's turn, so it can go
  // neither behind a gate nor into a graph.
  bool waits = false;

  // It puts work on the legacy stream, whichever it is given.
  bool uses_legacy_stream = false;

  // What gets its first contents back before each sample, and why. Empty if nothing does.
  std::string resets;

  // It is faster on inputs that it has seen, so those are different ones each time.
  bool remembers = false;

  // It has a cost that comes once in so many runs.
  std::size_t period = 1;

  // Why a wrong result could pass. Empty if it couldn't.
  std::string doubt;

  std::vector<std::string> notes;  // for the cell
};

// What a cell measures. A subject says which buffers to prepare, enqueues its work on a stream, and
// says how to verify the outputs. The workload owns the buffers and streams, so every subject runs
// under every memory mode and stream layout.
class subject {
 public:
  subject() = default;
  subject(const subject&) = delete;
  subject& operator=(const subject&) = delete;
  virtual ~subject() = default;

  virtual const kernel_descriptor& descriptor() const = 0;

  // Called once, before any run, while the device is idle. It finds out the behaviour, and may
  // throw as a measurement does.
  virtual void examine(const cell& /*cell*/, const recorder& /*out*/) {}

  // Queues one run. It is timed and may be captured in a graph, so it must not wait or allocate,
  // unless its behaviour says so.
  // `buffers` are device addresses, in the order of the descriptor's arguments. Runs that may
  // overlap have different lanes, counted from 0.
  virtual void enqueue(const std::vector<void*>& buffers, cudaStream_t stream,
                       std::size_t lane) const = 0;

  // Called when a lane has got new buffers. What it gives is kept for as long as they are.
  virtual std::shared_ptr<void> bind(const std::vector<void*>& /*buffers*/,
                                     std::size_t /*lane*/) const {
    return nullptr;
  }

  // Gives all that it holds outside its buffers the first contents again, and waits for that.
  virtual void restore(cudaStream_t /*stream*/, std::size_t /*lane*/) const {}

  // Likewise for what nobody has described, where it may keep the results of earlier runs. Unlike
  // restore(), this is only for timing: a result that is stale must show when it is verified.
  virtual void forget(cudaStream_t /*stream*/, std::size_t /*lane*/) const {}

  const subject_behaviour& behaviour() const { return behaviour_; }

  // Gives the check of the outputs after `pass.runs` runs, before each of which they were zeroed if
  // `clears`. It is called while the device is idle. By default, each output's `expect` decides.
  virtual output_judge judge(const verification_pass& pass, bool clears) const;

  // One for each pass, for a subject that finds them more cheaply together.
  virtual std::vector<output_judge> judges(const std::vector<verification_pass>& passes,
                                           bool clears) const;

  bool is_verified() const { return behaviour_.doubt.empty(); }

  virtual std::size_t kernels_per_launch() const { return 1; }

  // What its parts are called, one for each kernel in the order of launch. A subject that doesn't
  // know its kernels beforehand has them named as a trace names them.
  virtual std::vector<std::string> part_names() const { return {}; }
  virtual bool names_parts_by_kernel() const { return false; }

  // Those draw the most power.
  virtual bool may_use_tensor_cores() const { return false; }

  // Its grids and wrappers, if it is made of kernels that the SDK launches itself. Else null.
  virtual const launch_plan* plan() const { return nullptr; }

 protected:
  subject_behaviour& known_behaviour() { return behaviour_; }

 private:
  subject_behaviour behaviour_;
};

// Prepares a cell's subject for that many streams, or throws `unsupported`.
using subject_maker = std::unique_ptr<subject> (*)(const cell& cell, std::size_t lanes);

// The maker of the subject that the cell's `kernel` names, and the two between which it chooses.
std::unique_ptr<subject> make_subject(const cell& cell, std::size_t lanes);
std::unique_ptr<subject> make_builtin_subject(const cell& cell, std::size_t lanes);
std::unique_ptr<subject> make_own_subject(const cell& cell, std::size_t lanes);

}  // namespace sdk
}  // namespace gpusweep
