#include "audit/audit.hpp"

#include <algorithm>
#include <array>

#include "audit/first_launch.hpp"
#include "audit/trespass.hpp"
#include "support/failure.hpp"
#include "support/machine_fault.hpp"
#include "support/stopwatch.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// With the usual ones, each place holds NaN or -1, a huge number of either sign, and nearly zero.
// So no minimum, maximum or sum swallows them all.
const std::array<paints, 3> other_paints = {{{0x7B, 0xFF, 0x79, 0x7A, 0xFF},
                                             {0xFB, 0x7B, 0xF9, 0xFA, 0x7B},
                                             {0x00, 0xFB, 0x02, 0x01, 0xFB}}};

const unsigned fewest_launches = 4;
const unsigned most_launches = 1000;
const unsigned most_skewed = 50;

// A launch whose result varies gives the same by chance, but hardly this often.
const int confirmations = 6;

const std::size_t most_inputs_tried_alone = 8;

class auditor {
 public:
  auditor(test_stand& kernel, const reference_source* source, const audit_settings& settings)
      : kernel_(&kernel),
        settings_(&settings),
        reference_(source != nullptr ? new reference(*source, kernel) : nullptr) {}

  audit_report run() {
    inputs_.seed = settings_->seed;
    launch_with(usual_paints);
    require_no_trespass();
    {
      const first_launch first(*kernel_, settings_->check);
      for (const paints& each : other_paints) require_independence(first, each);
    }
    if (reference_) reference_->prepare(inputs_);
    launch_with(usual_paints);
    require_match("");
    launch_again();
    launch_skewed();
    if (!reference_) return report_;
    if (settings_->announce) try_other_inputs();
    report_.doubt = reference_->doubt();
    if (!reference_->lacking().empty())
      report_.notes.push_back(concat("it lacks its check's output ", reference_->lacking()));
    return report_;
  }

 private:
  std::string on_these_inputs() const {
    if (inputs_.kind == input_kind::usual) return "";
    return concat("; that is with ", describe_inputs(kernel_->layout(), inputs_),
                  ", so give a `range` to any input that can't be so");
  }

  void launch_with(const paints& with) {
    paints_ = with;
    if (loaded_ == inputs_.name()) {
      kernel_->repaint(with);
    } else {
      kernel_->load(inputs_for(kernel_->layout(), kernel_->layout(), inputs_), with);
    }
    loaded_ = inputs_.name();
    try {
      kernel_->run();
    } catch (const unsupported&) {
      throw;
    } catch (const machine_fault&) {
      throw;
    } catch (const std::runtime_error& error) {
      if (with.scratch != 0) throw wrong_result(error.what() + concat("; ", painted_context()));
      if (inputs_.kind != input_kind::usual) throw wrong_result(error.what() + on_these_inputs());
      throw;
    }
  }

  std::string names_of(role use) const {
    text_list names;
    for (const own_buffer& each : kernel_->layout().buffers) {
      if (each.use == use && !each.needs_zeros) names.push_back(each.name);
    }
    return joined(names, " or ");
  }

  std::string painted_context() const {
    return concat("that depends on memory that it reads and hasn't written",
                  names_of(role::scratch).empty()
                      ? ""
                      : "; if scratch space must start as zeros, give it `fill: 0`");
  }

  void require_no_trespass() const {
    std::string found = write_beside_buffers(*kernel_, paints_);
    if (found.empty()) found = write_to_inputs(*kernel_);
    if (found.empty()) return;
    throw wrong_result(found +
                       (paints_.scratch != 0 ? "; " + painted_context() : on_these_inputs()));
  }

  void require_match(const std::string& context) const {
    const std::string found = reference_ ? reference_->find_difference() : "";
    if (!found.empty()) throw wrong_result(context + found + on_these_inputs());
  }

  std::string difference_with(const first_launch& first, const paints& with) {
    launch_with(with);
    return first.find_difference(with.outputs);
  }

  void require_independence(const first_launch& first, const paints& with) {
    const std::string found = difference_with(first, with);
    require_no_trespass();
    for (int i = 0; i < confirmations; ++i) {
      if (found.empty() || !difference_with(first, usual_paints).empty() ||
          difference_with(first, with).empty())
        return;
    }
    paints one = usual_paints;
    one.outputs = with.outputs;
    if (!difference_with(first, one).empty()) {
      throw wrong_result(
          concat("the result depends on what ", names_of(role::out), " held before: ", found,
                 "; an output that the kernel also reads needs `role: inout` and a `fill`"));
    }
    one = usual_paints;
    one.scratch = with.scratch;
    if (!difference_with(first, one).empty()) {
      throw wrong_result(concat("the result depends on what ", names_of(role::scratch),
                                " held before: ", found,
                                "; if scratch space must start as zeros, give it `fill: 0`"));
    }
    one = usual_paints;
    one.shared_memory = with.shared_memory;
    if (!difference_with(first, one).empty()) {
      throw wrong_result(
          "the kernel reads shared memory that it hasn't written, or not yet, and the result "
          "depends on what lies there: " +
          found);
    }
    throw wrong_result(
        "the kernel reads beyond a buffer, and the result depends on what lies there: " + found);
  }

  // Gives the number of the next launch that differs from the first, or 0 if none does in time.
  unsigned next_different(const first_launch& first, unsigned launch, const stopwatch& watch,
                          unsigned most) {
    for (++launch; launch <= most; ++launch) {
      if (launch > fewest_launches && watch.elapsed_us() > settings_->launching_us) break;
      kernel_->run();
      if (first.find_difference().empty()) continue;
      if (reference_) return launch;
      report_.notes = {"its result varies between launches, as with atomics or a race"};
      break;
    }
    return 0;
  }

  // The latest launch has matched, so only those that differ from it need the reference.
  void launch_again() {
    const first_launch first(*kernel_, settings_->check);
    const stopwatch watch;
    for (unsigned launch = 1; (launch = next_different(first, launch, watch, most_launches)) != 0;)
      require_match(concat("it is wrong only sometimes, as with a race: in launch ", launch, ", "));
    require_no_trespass();
  }

  // This build may round in another way, so only results that vary are held against the reference.
  void launch_skewed() {
    std::shared_ptr<void> skew =
        settings_->skews_warps ? kernel_->skew_warps(skew_aim::barriers) : nullptr;
    if (!skew) return;
    try {
      kernel_->run();
    } catch (const std::runtime_error& error) {
      skew.reset();
      kernel_->run();  // it fails too if the device has faulted
      report_.notes.push_back(concat("it can't be tried with late warps: ", error.what()));
      return;
    }
    const first_launch first(*kernel_, settings_->check);
    const std::string first_mistake = reference_ ? reference_->find_difference() : "";
    const std::string context =
        "it is wrong when some warps or copies are late, so it lacks a barrier or a wait: ";
    const stopwatch watch;
    for (unsigned launch = 1; (launch = next_different(first, launch, watch, most_skewed)) != 0;) {
      if (!first_mistake.empty()) throw wrong_result(context + first_mistake);
      require_match(context);
    }
    require_no_trespass();
  }

  // Gives whether the reference is defined on them.
  bool try_inputs(input_kind kind, const std::set<std::string>& with_signs) {
    inputs_.kind = kind;
    inputs_.with_signs = with_signs;
    if (!changes_inputs(kernel_->layout(), inputs_) || settings_->avoided.count(inputs_.name()) > 0)
      return false;
    if (since_start_.elapsed_us() > settings_->most_us) {
      if (report_.notes.empty())
        report_.notes.emplace_back(
            "its check is too slow to try all kinds of input in the `timeout`");
      return false;
    }
    settings_->announce(inputs_.name());
    const bool is_defined = reference_->prepare(inputs_);
    settings_->announce("");
    if (!is_defined) return false;
    launch_with(usual_paints);
    try {
      require_no_trespass();
      require_match("");
    } catch (const wrong_result&) {
      if (reference_->reads_beside_buffers()) return false;
      throw;
    }
    return true;
  }

  // Gives the inputs on which the reference bears signs. It may need one of them to be positive.
  std::set<std::string> try_signs(input_kind kind) {
    std::set<std::string> all =
        inputs_that_take_signs(kernel_->layout(), kind == input_kind::with_signs);
    if (try_inputs(kind, all)) {
      launch_again();
      return all;
    }
    std::set<std::string> borne;
    if (all.size() == 1 || all.size() > most_inputs_tried_alone) return borne;
    for (const std::string& each : all) {
      borne.insert(each);
      if (!try_inputs(kind, borne)) borne.erase(each);
    }
    return borne;
  }

  // Larger inputs would take for ever where they set the length of a loop.
  bool bears_more(input_kind kind, const std::set<std::string>& with_signs) {
    // The next whole numbers are thousands of times as large, and the next reals a hundred.
    const double harmless_us = kind == input_kind::large_whole ? 100 : 20000;
    return try_inputs(kind, with_signs) && !reference_->is_far_slower(harmless_us);
  }

  void try_lopsided(const std::set<std::string>& with_signs) {
    const std::set<std::string> all = inputs_that_take_signs(kernel_->layout(), true);
    if (all.size() == 1 || all.size() > most_inputs_tried_alone) return;
    for (const std::string& each : all) {
      inputs_.largest = each;
      try_inputs(input_kind::lopsided, with_signs);
    }
    inputs_.largest.clear();
  }

  // A count or a size that a function keeps from its first call does no harm if that call had the
  // most values that differ, or that are above zero, as the usual inputs do.
  void try_first(input_kind kind, const std::set<std::string>& with_signs) {
    if (!changes_inputs(kernel_->layout(), {kind, inputs_.seed, with_signs, ""})) return;
    const std::shared_ptr<void> fresh = kernel_->start_afresh();
    if (!fresh || !try_inputs(kind, with_signs)) return;
    const std::string first = describe_inputs(kernel_->layout(), inputs_);
    inputs_ = {input_kind::usual, inputs_.seed, {}, ""};
    reference_->prepare(inputs_);
    try {
      launch_with(usual_paints);
      require_no_trespass();
      require_match("");
    } catch (const wrong_result& mistake) {
      throw wrong_result(concat("it keeps something from its first call: after one with ", first,
                                ", ", mistake.what()));
    }
  }

  void try_other_inputs() {
    // Sorted reals are close to their neighbours, so arithmetic on them cancels. A kernel that only
    // selects and orders them has none, and gives the same bits as its reference.
    const bool only_selects = reference_->is_matched_exactly();
    try_inputs(input_kind::edited, {});
    const std::set<std::string> reals = try_signs(input_kind::with_signs);
    if (only_selects) try_inputs(input_kind::descending, reals);
    for (const input_kind kind :
         {input_kind::negative, input_kind::small, input_kind::uneven, input_kind::coarse,
          input_kind::zeros, input_kind::opposed, input_kind::near_the_top})
      try_inputs(kind, reals);
    // A sum in few bits may bear two large terms where it doesn't bear many.
    try_inputs(input_kind::large_borders, {});
    if (bears_more(input_kind::large, reals)) {
      try_inputs(input_kind::huge, reals);
      try_inputs(input_kind::huge_negative, reals);
      try_inputs(input_kind::outliers, reals);
      try_lopsided(reals);
    }
    for (const input_kind kind :
         {input_kind::ends, input_kind::runs, input_kind::round_numbers, input_kind::flat})
      try_inputs(kind, {});
    // Whole numbers that can't be negative are probably indices, and so can't be large either.
    const std::set<std::string> wholes = try_signs(input_kind::whole_with_signs);
    if (wholes == inputs_that_take_signs(kernel_->layout(), false) &&
        bears_more(input_kind::large_whole, wholes))
      try_inputs(input_kind::any_bits, wholes);
    try_first(input_kind::coarse, reals);
    try_first(input_kind::runs, {});
  }

  test_stand* kernel_;
  const audit_settings* settings_;
  std::unique_ptr<reference> reference_;
  input_choice inputs_ = input_choice();
  std::string loaded_;  // the name of the inputs that the kernel has
  paints paints_ = usual_paints;
  audit_report report_;
  stopwatch since_start_;
};

}  // namespace

audit_report audit(test_stand& kernel, const reference_source* source,
                   const audit_settings& settings) {
  return auditor(kernel, source, settings).run();
}

}  // namespace sdk
}  // namespace gpusweep
