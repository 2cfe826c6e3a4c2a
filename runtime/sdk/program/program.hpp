#pragma once

#include <string>
#include <vector>

#include "sdk/api/plugin.hpp"
#include "sdk/program/execution.hpp"
#include "sdk/program/inside/changed_habit.hpp"

namespace gpusweep {
namespace sdk {

// The program of a cell, for a plugin whose manifest says `program: true`. It is built, and ready
// to start in its private copy.
class program {
 public:
  // `variables` are NAME=VALUE, and the experiment's own override them. Throws if the build fails.
  program(const cell& cell, const std::vector<std::string>& variables);

  // Records wall_time, max_rss and the printed metrics, and attaches each `results` file. It starts
  // the program as often as the stopping rule says. Throws if that fails. In the pass `reads`, it
  // only tells which files the build and one execution read, and in the pass `diagnose` what one
  // execution does.
  void measure(const recorder& out) const;

  // A turn starts it once.
  void offer(const loop_watcher& watch) const;

  // Starts it once with our library injected, and records launches and traced_time, of all its
  // kernels and of each. Throws `unsupported` if they can't be had.
  void trace(const recorder& out) const;

  // Starts it once under that tool. Throws wrong_result at an error in a kernel.
  void sanitize(const sanitizer_run& run) const;

 private:
  void report_reads(const recorder& out) const;
  std::string results_path() const;
  void attach_results(const recorder& out, std::size_t number, const execution& done) const;

  const settings* options_;
  executor starter_;
  program_job job_;
  std::string directory_;
  changed_habit habit_;
};

}  // namespace sdk
}  // namespace gpusweep
