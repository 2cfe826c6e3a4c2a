#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "audit/input_kinds.hpp"
#include "audit/rounding_noise.hpp"
#include "audit/test_stand.hpp"
#include "audit/value_profile.hpp"
#include "kernel_spec/expected_output.hpp"

namespace gpusweep {
namespace sdk {

// What a kernel's outputs are held against.
struct reference_source {
  std::string name;  // in messages
  check_definition check;

  // A kernel that gives them for any inputs, or else files that hold them for the usual ones.
  test_stand* stand = nullptr;
  std::map<std::string, std::pair<std::string, output_in_file>> files;  // by output, with the path

  // It is another version or variant, for which nobody has chosen a tolerance. So its own spread
  // counts on all inputs, and outputs of different sizes are compared by their totals.
  bool is_baseline = false;
};

// Holds one kernel's outputs against a source, on one choice of inputs after another.
class reference {
 public:
  // Both must outlive it.
  reference(const reference_source& source, test_stand& checked);

  // Finds what the outputs must be. False if the source has no defined result for these inputs. The
  // usual ones come first. Throws std::runtime_error if it has written outside its buffers.
  bool prepare(const input_choice& inputs);

  // Of the kernel's latest run, which had those inputs and the usual paints. Empty if it matches.
  std::string find_difference();

  // Whether that run gave the very same values.
  bool is_matched_exactly();

  // Whether the source reads beside its buffers on those inputs, so that it is itself in doubt.
  bool reads_beside_buffers();

  // Whether the source takes many times as long on those inputs as on the usual ones, and longer by
  // at least that much.
  bool is_far_slower(double least_us);

  // An output of a check that the kernel doesn't have, or an empty text.
  std::string lacking() const { return source_->is_baseline ? "" : lacking_; }

  // Why a wrong kernel could have matched on all inputs so far. Empty if it couldn't.
  std::string doubt() const;

 private:
  struct column {
    std::size_t buffer;  // the kernel's
    const own_buffer* found;
    const own_buffer* wanted;
    std::size_t wanted_buffer;
    check_definition check;
    value_profile usual;
    value_profile now;
    std::string doubt;  // empty once some inputs have made it tell
    bool picks_among_ties;
    bool has_signs;  // in the source, on any inputs so far
  };

  void add_columns(const own_buffer& own, const own_buffer& other, std::size_t other_position);
  void run_source(const nudge& by, const paints& with = usual_paints);
  bool run_source_first();
  void refresh_source();
  order order_with_pauses(order usual, const std::function<order()>& look) const;
  std::string difference_in_order(const column& of, order seen, const mismatch& differing);
  output_view view_of(const column& of) const;
  std::string origin_of(const column& of) const;
  value_profile profile(const column& of, bool every_element) const;
  tolerance tolerance_of(const column& of) const;
  bool is_lenient() const;
  std::string doubt_about(const column& of, const value_profile& values) const;
  bool picks_among_ties(const column& of);
  bool is_comparable_on_device(const column& of) const;
  bool is_compared(const column& of) const;
  std::string difference_in(const column& of);
  std::string missing_pick_in(const column& of) const;
  std::string difference_in_relations();
  std::string difference_in_form() const;

  const reference_source* source_;
  test_stand* checked_;
  std::vector<column> columns_;
  std::string lacking_;                  // an output of the source that the kernel doesn't have
  std::string unchecked_;                // and the other way round
  std::set<const column*> is_shuffled_;  // on any inputs so far
  std::string unsteady_;                 // why the spread of the source's own runs leaves a doubt
  std::vector<const column*> unordered_;
  double run_us_ = 0;
  double usual_run_us_ = 0;
  input_choice inputs_ = input_choice();
  bool is_stale_ = false;  // the source's outputs are those of a rerun
  bool stays_inside_ = true;
};

}  // namespace sdk
}  // namespace gpusweep
