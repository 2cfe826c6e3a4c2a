#include "dispatcher.hpp"

#include <deque>

#include "sdk/cuda/device.hpp"
#include "sdk/cuda/graph.hpp"
#include "sdk/workload/features.hpp"

namespace gpusweep {
namespace sdk {
namespace {

class by_launch : public dispatcher {
 public:
  by_launch(workload& work, unsigned chain) : dispatcher(work), chain_(chain) {}

 private:
  void submit() override {
    for (unsigned i = 0; i < chain_; ++i) work().launch();
  }

  unsigned chain_;
};

class by_graph : public dispatcher {
 public:
  by_graph(workload& work, unsigned chain) : dispatcher(work) {
    work.require_capturable();
    for (const instance& each : work.instances()) {
      graphs_.emplace_back([&](cudaStream_t capturing) {
        for (unsigned i = 0; i < chain; ++i) each.launch_on(capturing);
      });
    }
  }

 private:
  void submit() override {
    for (std::size_t i = 0; i < graphs_.size(); ++i)
      graphs_[i].launch(work().instances()[i].stream());
  }

  std::vector<graph> graphs_;
};

// The two that learn of the end through a channel of handoff.cuh, one for each stream.
class with_channels : public dispatcher {
 protected:
  with_channels(workload& work, handoff::options options)
      : dispatcher(work), channels_(work.instances().size()) {
    require_access_while_running(work.mode(), device());
    options.writes_host_memory = !is_resident(work.mode()) && !is_copied(work.mode());
    for (handoff::channel& each : channels_)
      check(each.open(options), "opening a hand-off channel");
  }

  std::deque<handoff::channel>& channels() { return channels_; }

  void await() override {
    for (std::size_t i = 0; i < channels_.size(); ++i)
      check(channels_[i].wait(work().instances()[i].stream()), "waiting for the kernel's flag");
  }

 private:
  std::deque<handoff::channel> channels_;
};

class by_flag : public with_channels {
 public:
  by_flag(workload& work, unsigned chain) : with_channels(work, handoff::options()), chain_(chain) {
    work.plan().require(wrapper::flagged);
  }

 private:
  void submit() override {
    for (unsigned i = 1; i < chain_; ++i) work().launch();
    wrapping last(wrapper::flagged);
    for (std::size_t i = 0; i < channels().size(); ++i) {
      last.port = channels()[i].device_port();
      last.step = channels()[i].ring();
      work().instances()[i].launch(last);
    }
  }

  unsigned chain_;
};

class by_resident_kernel : public with_channels {
 public:
  by_resident_kernel(workload& work, unsigned chain, const handoff::options& options)
      : with_channels(work, options), chain_(chain) {
    work.plan().require(wrapper::resident);
    work.prepare_verification(chain);
    work.to_device();
    work.wait();
    for (instance& each : work.instances()) each.set_occupied(true);
    for (std::size_t i = 0; i < channels().size(); ++i) start(channels()[i], work.instances()[i]);
  }

  ~by_resident_kernel() override {
    for (handoff::channel& each : channels()) each.dismiss();
  }

 private:
  static void start(handoff::channel& channel, const instance& on) {
    const auto enqueue = [&](const handoff::port& port) {
      wrapping resident(wrapper::resident);
      resident.port = port;
      on.launch(resident);
    };
    check(channel.start(on.stream(), enqueue), "starting the resident kernel");
  }

  void submit() override {
    // No stream orders the transfers before this kernel's step.
    if (work().instances().front().moves_data()) work().wait();
    for (unsigned i = 0; i < chain_; ++i) {
      if (i > 0) await();
      for (handoff::channel& each : channels()) each.ring();
    }
  }

  unsigned chain_;
};

handoff::options resident_options(const cell& cell, workload& work) {
  handoff::options options;
  if (cell.is("poll", "per_block")) options.polling = handoff::poll::per_block;
  if (cell.is("poll", "every_thread")) options.polling = handoff::poll::every_thread;
  // It must outwait the slowest block, the pause between frames, and the host's verification.
  const double run_seconds = time_us([&] { work.run_once(); }) / 1e6;
  options.idle_seconds +=
      4 * run_seconds + static_cast<double>(work.measured().descriptor().buffer_bytes()) / 2e7;
  return options;
}

}  // namespace

double dispatcher::run_once() {
  const bool moves = work_->instances().front().moves_data();
  if (moves) work_->to_device();
  const double launch_us = time_us([&] { submit(); });
  await();
  if (moves) {
    work_->to_host();
    work_->wait();
  }
  return launch_us;
}

std::unique_ptr<dispatcher> make_dispatcher(const cell& cell, workload& work) {
  using owned = std::unique_ptr<dispatcher>;
  const auto chain = static_cast<unsigned>(cell.count("chain"));
  if (cell.is("dispatch", "launch")) return owned(new by_launch(work, chain));
  if (cell.is("dispatch", "graph")) return owned(new by_graph(work, chain));
  if (cell.is("dispatch", "flag")) return owned(new by_flag(work, chain));
  return owned(new by_resident_kernel(work, chain, resident_options(cell, work)));
}

}  // namespace sdk
}  // namespace gpusweep
