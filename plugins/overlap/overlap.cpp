#include "sdk/cuda/timers/block_stamps.hpp"
#include "sdk/cuda/workload_loop.hpp"
#include "sdk/plugin.hpp"

namespace gpusweep {
namespace sdk {
namespace {

enum stage : std::uint8_t { copy_in, kernel_run, copy_out, stage_count };

// Issues every stream's stages in the cell's order, and waits for them all.
class pipeline {
 public:
  using action = std::function<void(std::size_t stream, int stage)>;

  pipeline(const cell& cell, workload& work)
      : work_(&work),
        depth_first_(cell.is("order", "depth_first")),
        records_(!cell.is("event", "none")),
        on_default_(cell.is("event", "default_stream")),
        marker_(make_event()) {}

  void perform(std::size_t stream, int which) const {
    const instance& each = work_->instances()[stream];
    if (which == copy_in) each.to_device();
    if (which == kernel_run) each.launch();
    if (which == copy_out) each.to_host();
  }

  void run_first_alone() const {
    for (int which = 0; which < stage_count; ++which) perform(0, which);
    work_->instances().front().wait();
  }

  void run() const {
    run([this](std::size_t stream, int which) { perform(stream, which); });
  }

  void run(const action& issue) const {
    const std::size_t streams = work_->instances().size();
    for (std::size_t i = 0; i < streams * stage_count; ++i) {
      const std::size_t stream = depth_first_ ? i / stage_count : i % streams;
      const auto which = static_cast<int>(depth_first_ ? i % stage_count : i / streams);
      issue(stream, which);
      if (which == kernel_run && records_) {
        GPUSWEEP_CUDA(cudaEventRecord(marker_.get(),
                                      on_default_ ? nullptr : work_->instances()[stream].stream()));
      }
    }
    work_->wait();
  }

 private:
  workload* work_;
  bool depth_first_;
  bool records_;
  bool on_default_;
  event marker_;
};

double peak_concurrency(const cell& cell, workload& work) {
  const block_stamps stamps(work.plan(), work.instances().size());
  work.restore();
  run_pattern(cell, work, [&](std::size_t i) { stamps.launch(work.instances()[i], i); });
  return peak_overlap(stamps.kernels());
}

double copy_overlap_percent(const pipeline& stages, workload& work) {
  std::vector<event> edges(2 * work.instances().size() * stage_count);
  for (event& each : edges) each = make_event();
  work.restore();
  stages.run([&](std::size_t stream, int which) {
    const std::size_t first = 2 * (stream * stage_count + static_cast<std::size_t>(which));
    GPUSWEEP_CUDA(cudaEventRecord(edges[first].get(), work.instances()[stream].stream()));
    stages.perform(stream, which);
    GPUSWEEP_CUDA(cudaEventRecord(edges[first + 1].get(), work.instances()[stream].stream()));
  });
  std::vector<interval> copies;
  std::vector<interval> kernels;
  for (std::size_t i = 0; i < edges.size(); i += 2) {
    (i / 2 % stage_count == kernel_run ? kernels : copies)
        .push_back({elapsed_us(edges[0], edges[i]), elapsed_us(edges[0], edges[i + 1])});
  }
  return 100 * covered_by_both(copies, kernels) / covered(copies);
}

}  // namespace

// How much sooner the streams finish together than one after another, and why.
void measure(const cell& cell, recorder& out) {
  workload work(cell, out);
  const pipeline stages(cell, work);
  const std::size_t streams = work.instances().size();

  work.announce_resets(out);
  out.sample_all({"makespan", "speedup"}, [&](std::vector<double>& readings) {
    work.restore();
    // A timeline shows the streams together, and nothing else.
    const double alone_us = out.is_watched() ? 0 : time_us([&] { stages.run_first_alone(); });
    work.restore();
    readings[0] = time_us([&] { stages.run(); });
    readings[1] = alone_us * static_cast<double>(streams) / readings[0];
  });

  if (block_stamps::can_stamp(work.measured(), streams))
    out.record("peak_concurrency", peak_concurrency(cell, work));
  if (is_copied(work.mode()) && work.bytes() > 0)
    out.record("copy_overlap", copy_overlap_percent(stages, work));

  work.check_timed_outputs();
  work.verify([&] { stages.run(); });
}

void run_pattern(const cell& cell, workload& work, const stream_launcher& launch) {
  const pipeline stages(cell, work);
  stages.run([&](std::size_t stream, int which) {
    if (which == kernel_run) {
      launch(stream);
    } else {
      stages.perform(stream, which);
    }
  });
}

void offer_loop(const cell& cell, recorder& out, const loop_watcher& watch) {
  offer_workload(cell, out, watch);
}

}  // namespace sdk
}  // namespace gpusweep
