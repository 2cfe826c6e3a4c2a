#pragma once

#include <functional>
#include <limits>
#include <span>

#include "analysis/trace/call_roles.hpp"
#include "analysis/trace/interval_set.hpp"
#include "model/trace.hpp"

// A trace as steps that wait for each other. Played again with some steps changed, it shows what
// that change does to the whole, so a cost that hides behind other work counts for nothing.
namespace gpusweep {

// Why a step can't start earlier.
enum class link_kind : std::uint8_t {
  host_work,       // the program's own code since a call, which may be another thread's
  issue,           // work follows the call that asks for it
  stream_order,    // it follows the work before it in its stream
  default_stream,  // it follows work on the other side of the legacy default stream
  other_stream,    // it waits for an event, or for work that fills the device
  awaited          // a call returns only after work has ended
};

using step_index = std::uint32_t;
inline constexpr step_index no_step = std::numeric_limits<step_index>::max();

struct step_link {
  step_index from;  // an earlier step; without one, the lag counts from the trace's start
  float lag_ns;     // from that one's end
  link_kind kind;

  void drop() { lag_ns = -std::numeric_limits<float>::infinity(); }
};

enum class step_kind : std::uint8_t {
  call,
  copy_return,  // the rest of a call that waits for its own copy
  work,         // a kernel, a copy or a memset
  marker        // an event's place in a stream, or that of a wait for one
};

struct schedule_step {
  const trace_event* event = nullptr;  // a copy_return has its copy's, and a marker its call's
  step_index call = no_step;           // that it is, or that has asked for it
  std::uint32_t first_link = 0;
  float duration_ns = 0;  // once it has stopped waiting
  float load = 0;         // the least share of its engine that work takes while it runs
  std::uint16_t engine = 0;
  step_kind kind = step_kind::call;
  call_role role = call_role::other;  // of its call
  bool drains = false;                // it returns with all the process's work done
  bool is_held_by_queue = false;
  bool is_first_launch = false;  // of its kernel

  [[nodiscard]] bool is_on_host() const {
    return kind == step_kind::call || kind == step_kind::copy_return;
  }
};

// It may shorten a step, and shorten or drop its links.
using schedule_edit = std::function<void(step_index, float& duration_ns, std::span<step_link>)>;

struct schedule {
  // Each process's are together, in the order of their calls. They point into the trace.
  std::vector<schedule_step> steps;
  std::vector<step_link> links;
  std::size_t engines = 0;  // a process has one for its kernels, and for each way of copying

  // The last step of each process that runs wholly between two calls of another, which is taken to
  // wait for it. What the latest of those wins, the program wins.
  std::vector<step_index> ends_of_children;

  [[nodiscard]] std::span<const step_link> links_of(step_index step) const;

  // Work that has no call stands for its own.
  [[nodiscard]] const trace_event& call_of(const schedule_step& step) const {
    return *steps[step.call].event;
  }

  // When the last step ends, plus when the last child does. Only its changes mean anything.
  [[nodiscard]] double end_ns(const schedule_edit& edit = {}) const;

  // For each step on the longest chain, or the last child's, the link that holds it back. Other
  // steps have none.
  [[nodiscard]] std::vector<const step_link*> critical_links() const;
};

}  // namespace gpusweep
