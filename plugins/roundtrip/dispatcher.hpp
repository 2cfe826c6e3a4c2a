#pragma once

#include <memory>

#include "sdk/cuda/workload.hpp"

namespace gpusweep {
namespace sdk {

// One way of getting a workload's kernels run and learning that they have finished.
class dispatcher {
 public:
  explicit dispatcher(workload& work) : work_(&work) {}
  dispatcher(const dispatcher&) = delete;
  dispatcher& operator=(const dispatcher&) = delete;
  virtual ~dispatcher() = default;

  // Moves the data as the memory mode asks. Gives the microseconds spent in launch calls.
  double run_once();

 protected:
  workload& work() const { return *work_; }

  virtual void await() { work_->wait(); }

 private:
  virtual void submit() = 0;

  workload* work_;
};

// Throws `unsupported` if the device can't dispatch this cell that way.
std::unique_ptr<dispatcher> make_dispatcher(const cell& cell, workload& work);

}  // namespace sdk
}  // namespace gpusweep
