#pragma once

#include <set>
#include <unordered_map>

#include "analysis/trace/frames.hpp"
#include "model/diagnosis.hpp"

namespace gpusweep {

// A call that is longer than this, beyond what it is seen to wait for, is held up by something that
// the trace doesn't show. No fix is credited with that time.
inline constexpr float longest_plain_call_ns = 200'000;

// The same for work that starts this long after all that it is seen to wait for.
inline constexpr float longest_plain_lag_ns = 50'000;

// How long work may take to start for its own sake. The driver first stages a pageable copy.
float longest_staging_ns(const trace_event& work);

// Counts the calls that a finding is about, and tells where most of their time is.
class call_tally {
 public:
  void add(const trace_event& call, double time_ns);

  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] std::string time_text() const;

  // "500 calls of cudaMalloc and cudaFree"
  [[nodiscard]] std::string calls_text() const;

  // `seen` gains the other places that matter.
  [[nodiscard]] program_finding finding(program_rule rule, std::optional<double> at_most_ns,
                                        std::string seen, std::string fix) const;

 private:
  using times_by_text = std::unordered_map<const std::string*, double>;

  std::int64_t count_ = 0;
  double time_ns_ = 0;
  times_by_text by_place_;
  times_by_text by_function_;
};

// What the rules look at. The trace must have some work, and outlive this.
struct traced_program {
  traced_program(const trace& whole, const fact_map& facts);

  const trace* recorded;
  schedule plan;
  repeating_part main_part;
  double end_ns;  // of the schedule as it is
  interval_set moving_pages;

  // By how much the edit shortens the program.
  [[nodiscard]] double gain_ns(const schedule_edit& edit) const;

  // Whether a time is large enough, beside the main part and all the kernels, to be worth a
  // finding.
  [[nodiscard]] bool matters(double time_ns) const;

  [[nodiscard]] bool is_in_main_part(const schedule_step& step) const {
    return main_part.span.holds(plan.call_of(step).start_ns);
  }

  // Whether the host's own code before that step mostly waits for managed pages. Its faults have no
  // length in a trace, and the pages move for about a tenth of their time.
  [[nodiscard]] bool is_spent_on_faults(step_index step, const step_link& gap) const;

  // The call that has put a function of the host between two pieces of a stream's work, or no_step.
  // A trace has no record of that function's time.
  [[nodiscard]] step_index host_function_before(step_index step, const step_link& gap) const;

  // By any thread, also one that asks for no work.
  [[nodiscard]] bool makes_call(call_role role) const { return roles_.contains(role); }

  // Calls `visit(index, step)` for each step of that kind.
  template <class Visit>
  void for_each(step_kind kind, Visit visit) const {
    for (step_index i = 0; i < plan.steps.size(); ++i) {
      if (plan.steps[i].kind == kind) visit(i, plan.steps[i]);
    }
  }

 private:
  std::set<call_role> roles_;
  std::vector<step_index> host_functions_;
  double kernels_ns_ = 0;  // in which any ran
};

void drop_links(std::span<step_link> links, link_kind kind);

std::string duration_in_words(double time_ns);

// 1,024
std::string grouped(std::int64_t number);

}  // namespace gpusweep
