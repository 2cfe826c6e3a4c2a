#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "model/results/run.hpp"
#include "protocol/what_if.hpp"

// What `diagnose` says of a whole program. Times are in microseconds.
namespace gpusweep {

GPUSWEEP_ENUM(time_share, start_up, kernels, copies, idle, exit);

// They add up to the length of the stretch that they describe.
struct time_shares {
  std::array<double, 5> times_us{};

  double& operator[](time_share which) { return times_us.at(static_cast<std::size_t>(which)); }
  double operator[](time_share which) const { return times_us.at(static_cast<std::size_t>(which)); }
  [[nodiscard]] double total_us() const;
};

struct launch_size {
  std::int64_t blocks = 0;
  std::int64_t threads = 0;
  std::int64_t launches = 0;
  double time_us = 0;
};

struct kernel_total {
  std::string name;
  std::int64_t launches = 0;
  double time_us = 0;
  std::vector<launch_size> sizes;  // those with the most time first
};

GPUSWEEP_ENUM(program_rule, default_stream, pageable_copies, managed_faults, managed_launch,
              full_queue, polling_contention, launch_contention, launch_bound, waits_too_often,
              allocates_in_loop, small_copies, compiles_at_start, host_bound);

// What a change has won, with its 95% interval. A loss is negative.
struct measured_gain {
  double time_us = 0;
  double low_us = 0;
  double high_us = 0;
};

struct program_finding {
  program_rule rule = program_rule::host_bound;
  std::string place;
  std::int64_t count = 0;
  double time_us = 0;                // that the counted calls, kernels or gaps took
  std::optional<double> at_most_us;  // that a fix could win; none where a trace can't tell
  std::string seen;
  std::string fix;
  // NOLINTBEGIN(readability-redundant-member-init): with it, a braced list may leave them out
  std::optional<measured_gain> gain{};
  std::string tried{};  // what became of each change that stands for the fix
  // NOLINTEND(readability-redundant-member-init)

  [[nodiscard]] std::string seen_and_tried() const {
    return tried.empty() ? seen : seen + ' ' + tried;
  }
};

struct call_total {
  protocol::call_group group = protocol::call_group::launches;
  std::int64_t count = 0;
  double time_us = 0;
};

// "pageable_copies"
std::string name_of_calls(protocol::call_group group);

struct diagnosis {
  time_shares whole;
  std::int64_t frames = 0;  // of the repeating part, after those that warm up; 0 without one
  std::string frame_range;  // the program's own name for a frame, if it has one
  time_shares in_frames;
  std::vector<kernel_total> kernels;      // those with the most time first
  std::vector<program_finding> findings;  // those with the most to win first
  std::vector<std::string> notes;         // on what the trace lacks

  // Without one there are no shares, frames or kernels, and only the host's calls are known.
  bool has_trace = true;
  std::vector<call_total> calls;
};

// A cell keeps its findings as an attachment, since it keeps only a part of a long trace.
attachment attachment_of(const std::vector<program_finding>& findings);
bool is_diagnosed(const cell_record& cell);
std::vector<program_finding> program_findings_of(const cell_record& cell);

}  // namespace gpusweep
