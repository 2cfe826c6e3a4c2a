#include "audit/reference.hpp"

#include <algorithm>
#include <cmath>

#include "audit/relations.hpp"
#include "audit/trespass.hpp"
#include "support/failure.hpp"
#include "support/stopwatch.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const verification_pass whole_output = {0, 1, true};

// Each second one undoes the one before, so two already move a pick among ties.
const unsigned tie_breaks = 4;

bool is_laid_out_alike(const own_buffer& one, const own_buffer& other) {
  return one.type.element == other.type.element && one.shape.bytes() == other.shape.bytes() &&
         one.shape.pitch * other.shape.width * other.type.lanes ==
             other.shape.pitch * one.shape.width * one.type.lanes &&
         one.offset == other.offset;
}

}  // namespace

reference::reference(const reference_source& source, test_stand& checked)
    : source_(&source), checked_(&checked) {
  const pipeline none;
  const pipeline& others = source.stand != nullptr ? source.stand->layout() : none;
  for (const own_buffer& own : checked.layout().buffers) {
    const auto file = source.files.find(own.name);
    const own_buffer* other = others.find(own.name);
    if (file != source.files.end()) {
      add_columns(own, file->second.second.packed, 0);
    } else if (is_output(own.use) && other != nullptr && is_output(other->use)) {
      add_columns(own, *other, others.position_of(*other));
    } else if (own.use == role::out) {
      unchecked_ = own.name;
    }
  }
  for (const own_buffer& other : others.buffers) {
    const own_buffer* own = checked.layout().find(other.name);
    if (is_output(other.use) && (own == nullptr || !is_output(own->use))) lacking_ = other.name;
  }
}

void reference::add_columns(const own_buffer& own, const own_buffer& other,
                            std::size_t other_position) {
  const std::vector<const own_buffer*> fields = columns_of(own);
  for (const own_buffer* wanted : columns_of(other)) {
    const auto found = std::find_if(fields.begin(), fields.end(), [&](const own_buffer* each) {
      return each->name == wanted->name;
    });
    if (found == fields.end()) {
      lacking_ = wanted->name;
      continue;
    }
    check_definition check;
    check.rtol = source_->check.rtol;
    check.atol = source_->check.atol;
    check.of_sums = source_->check.of_sums || (*found)->element_count() != wanted->element_count();
    columns_.push_back({checked_->layout().position_of(own), *found, wanted, other_position, check,
                        value_profile(), value_profile(), "it wasn't compared", false, false});
  }
}

void reference::run_source(const nudge& by, const paints& with) {
  test_stand& stand = *source_->stand;
  stand.load(inputs_for(stand.layout(), checked_->layout(), inputs_, by), with);
  run_us_ = time_us([&] { stand.run(); });
  is_stale_ = true;
}

void reference::refresh_source() {
  if (is_stale_) run_source(nudge());
  is_stale_ = false;
}

output_view reference::view_of(const column& of) const {
  if (source_->stand != nullptr) return source_->stand->view(of.wanted_buffer);
  const output_in_file& file = source_->files.at(checked_->layout().buffers[of.buffer].name).second;
  return {&file.packed, file.read, nullptr, nullptr};
}

std::string reference::origin_of(const column& of) const {
  return source_->stand != nullptr
             ? source_->name
             : source_->files.at(checked_->layout().buffers[of.buffer].name).first;
}

value_profile reference::profile(const column& of, bool every_element) const {
  const buffer_reader read = view_of(of).read;
  return of.check.of_sums ? profile_of_sum(*of.wanted, read)
                          : profile_of(*of.wanted, read, every_element);
}

bool reference::is_lenient() const {
  return source_->is_baseline || inputs_.kind != input_kind::usual;
}

// Where the usual outputs are larger, they show how large the terms are that cancel here.
tolerance reference::tolerance_of(const column& of) const {
  const element_type found = of.found->type.element;
  const element_type wanted = of.wanted->type.element;
  if (!is_lenient()) return {of.check, found, wanted, of.check.of_sums ? 0 : of.now.magnitude, 1};
  double of_terms = of.usual.magnitude;
  if (inputs_.kind == input_kind::huge || inputs_.kind == input_kind::huge_negative) of_terms *= 10;
  // These two are there to show the terms of a long sum, which its usual size would hide.
  if (inputs_.kind == input_kind::with_signs || inputs_.kind == input_kind::uneven)
    of_terms = std::min(of_terms, of.now.largest());
  // The rounding errors of equal terms all add up, and an outlier leaves its own in a running sum.
  // The mistakes that these show are gross.
  if (inputs_.kind == input_kind::runs || inputs_.kind == input_kind::round_numbers ||
      inputs_.kind == input_kind::outliers)
    of_terms = std::max(of_terms, of.now.largest()) * (is_narrow(found) ? 1 : 100);
  return tolerance::with_cancellation(
      of.check, found, wanted, std::max(of.now.magnitude, of_terms),
      of.usual.magnitude > 0 ? of.now.magnitude / of.usual.magnitude : 1);
}

std::string reference::doubt_about(const column& of, const value_profile& values) const {
  const std::string output = concat(origin_of(of), "'s ", of.wanted->name);
  if (values.written == 0) return output + " is never written";
  if (4 * values.finite < values.written) return output + " isn't finite";
  if (values.magnitude == 0) return output + " is all zeros";
  const tolerance allowed = tolerance_of(of);
  if (allowed.allows(0, values.magnitude)) {
    return concat("the tolerance is larger than ", output, ", whose values are about ",
                  brief_number(values.magnitude));
  }
  const bool has_moved = of.usual.finite > 0 && !allowed.allows(values.most, of.usual.most);
  if (values.written == 1 || has_moved || !allowed.allows(values.least, values.most)) return "";
  return concat(output, " is ", values.least == values.most ? "" : "about ",
                brief_number(values.most), " everywhere");
}

// Gives whether it can take these inputs.
bool reference::run_source_first() {
  if (source_->stand == nullptr) return inputs_.kind == input_kind::usual;
  try {
    run_source(nudge());
  } catch (const std::range_error&) {
    return false;
  }
  is_stale_ = false;
  const std::string trespass = write_beside_buffers(*source_->stand, usual_paints);
  if (inputs_.kind == input_kind::usual) {
    stays_inside_ = trespass.empty();
    usual_run_us_ = run_us_;
  }
  if (stays_inside_ && !trespass.empty()) throw std::runtime_error(trespass);
  return true;
}

bool reference::prepare(const input_choice& inputs) {
  const bool is_usual = inputs.kind == input_kind::usual;
  inputs_ = inputs;
  if (!run_source_first()) return false;
  for (column& each : columns_) {
    each.now = profile(each, false);
    if (each.now.magnitude == 0 && is_usual) each.now = profile(each, true);
    if (is_usual) each.usual = each.now;
    each.has_signs = each.has_signs || each.now.least < 0;
    if (each.now.undefined_share() > each.usual.undefined_share()) return false;
  }
  for (column& each : columns_) {
    if (inputs.kind == input_kind::coarse) each.picks_among_ties = picks_among_ties(each);
    if (each.doubt.empty() || !is_compared(each)) continue;
    // A spread of values may miss the few that tell.
    std::string doubt = doubt_about(each, each.now);
    if (!doubt.empty() && !each.check.of_sums) doubt = doubt_about(each, profile(each, true));
    if (is_usual || doubt.empty()) each.doubt = doubt;
  }
  return true;
}

// Whether it is an index or the like, and changes when equal inputs are told apart.
bool reference::picks_among_ties(const column& of) {
  if (is_real(of.found->type.element)) return false;
  const expected_output tied(*of.wanted, view_of(of).read, "", check_definition(), whole_output);
  const tolerance exact = tolerance::exact();
  const auto moves_with = [&](int side) -> bool {
    for (unsigned number = 1; number <= tie_breaks; ++number) {
      run_source({number, least_nudge(checked_->layout(), source_->stand->layout()), side});
      if (tied.find_in(*of.wanted, view_of(of).read, exact).count > 0) return true;
    }
    return false;
  };
  // A test of the sign moves too, but only when zeros go to one side.
  const bool moves = moves_with(1) && moves_with(-1);
  refresh_source();
  return moves;
}

// Right kernels may pick different ones among ties, and their partial sums may wrap around.
bool reference::is_compared(const column& of) const {
  // The rounding errors of millions of equal terms add up to anything.
  if (is_real(of.found->type.element)) return inputs_.kind != input_kind::flat;
  if (inputs_.kind == input_kind::coarse) return !of.picks_among_ties;
  // No small change tells zeros apart, nor the reals that a narrow type has rounded to one value.
  if (inputs_.kind == input_kind::zeros || inputs_.kind == input_kind::descending) return false;
  return !of.check.of_sums || inputs_.kind < input_kind::large_whole;
}

// Any among ties will do, but not the -1 that stands for none.
std::string reference::missing_pick_in(const column& of) const {
  if (!of.picks_among_ties || of.has_signs || of.check.of_sums || profile(of, true).least < 0)
    return "";
  const double least = profile_of(*of.found, checked_->view(of.buffer).read, true).least;
  if (least >= 0) return "";
  return concat(of.found->name, " holds ", least, ", where ", origin_of(of),
                " picks one among ties");
}

// Partial sums are far fewer than their terms, and how many there are follows the grid.
std::string reference::difference_in_form() const {
  if (!lacking_.empty()) return concat("it lacks ", source_->name, "'s output ", lacking_);
  std::uint64_t terms = 0;
  for (const own_buffer& each : checked_->layout().buffers) {
    if (is_input(each.use)) terms = std::max(terms, each.element_count());
  }
  for (const column& each : columns_) {
    const std::uint64_t found = each.found->element_count();
    const std::uint64_t wanted = each.wanted->element_count();
    if (found == wanted || source_->check.of_sums || 8 * std::max(found, wanted) <= terms) continue;
    return concat(
        each.found->name, " has ", found, " elements, but ", wanted, " in ", source_->name,
        "; describe padding with `pitched`, and partial sums with `check: {compare: sum}`");
  }
  return "";
}

std::string reference::find_difference() {
  if (source_->is_baseline && !difference_in_form().empty()) return difference_in_form();
  unordered_.clear();
  for (const column& each : columns_) {
    refresh_source();
    std::string found = is_compared(each) ? difference_in(each) : missing_pick_in(each);
    if (!found.empty()) return found;
  }
  return unordered_.empty() ? "" : difference_in_relations();
}

// Values that come in any order may still belong together. What each of the source's runs keeps,
// the kernel must keep too.
std::string reference::difference_in_relations() {
  if (unordered_.size() == 1 && unordered_[0]->found->type.lanes == 1) return "";
  const auto relations_of = [this](bool of_source) -> std::vector<relation> {
    if (of_source) run_source(nudge());
    std::vector<unordered_output> outputs;
    for (const column* each : unordered_) {
      if (of_source) outputs.push_back({each->wanted, view_of(*each).read});
      if (!of_source) outputs.push_back({each->found, checked_->view(each->buffer).read});
    }
    return relations_among(outputs);
  };
  const std::vector<relation> wanted = relations_of(true);
  const std::vector<relation> found = relations_of(false);
  std::vector<std::size_t> broken;
  for (std::size_t i = 0; i < std::min(wanted.size(), found.size()); ++i) {
    if (!found[i].is_like(wanted[i])) broken.push_back(i);
  }
  for (int run = 0; run < 4 && !broken.empty(); ++run) {
    const std::vector<relation> again = relations_of(true);
    const auto varies = [&](std::size_t i) { return !again[i].is_like(wanted[i]); };
    broken.erase(std::remove_if(broken.begin(), broken.end(), varies), broken.end());
  }
  if (broken.empty()) return "";
  return concat("the outputs have the values of ", source_->name, ", but ",
                found[broken[0]].breach);
}

bool reference::is_comparable_on_device(const column& of) const {
  return !of.check.of_sums && view_of(of).on_device != nullptr &&
         of.found == checked_->view(of.buffer).buffer && is_laid_out_alike(*of.found, *of.wanted);
}

bool reference::is_matched_exactly() {
  refresh_source();
  const tolerance exact = tolerance::exact();
  return std::all_of(columns_.begin(), columns_.end(), [&](const column& each) -> bool {
    const output_view found = checked_->view(each.buffer);
    if (is_comparable_on_device(each))
      return checked_->surely_match(found, view_of(each), exact, poison_byte);
    const expected_output expected(*each.wanted, view_of(each).read, "", each.check, whole_output);
    return !each.check.of_sums && expected.find_in(*each.found, found.read, exact).count == 0;
  });
}

std::string reference::difference_in(const column& of) {
  const output_view found = checked_->view(of.buffer);
  const output_view wanted = view_of(of);
  const tolerance allowed = tolerance_of(of);
  if (is_comparable_on_device(of) && checked_->surely_match(found, wanted, allowed, poison_byte))
    return "";

  const expected_output expected(*of.wanted, wanted.read, origin_of(of), of.check, whole_output);
  exemptions exempt;
  exempt.undefined = inputs_.kind != input_kind::usual;
  const mismatch differing = expected.find_in(*of.found, found.read, allowed, exempt);
  if (differing.count == 0) return "";
  if (!is_lenient()) {
    if (of.now.finite == 0) expected.require_in(*of.found, found.read);
    return differing.text();
  }
  const bool is_exact = allowed.is_exact() && !(of.check.rtol.empty() && of.check.atol.empty());
  const double stated = of.check.rtol.empty() ? 0 : std::min(allowed.rtol() / 4, 1.0 / 256);
  const double share = std::max(least_nudge(checked_->layout(), source_->stand->layout()), stated);
  const rerun again = [&](unsigned number) -> buffer_reader {
    run_source({is_exact ? 0 : number, share, 0});
    return view_of(of).read;
  };
  const disputed_output disputed = {of.found,         found.read,       of.wanted, &expected,
                                    of.check.of_sums, of.now.magnitude, allowed,   exempt};
  if (is_shuffled_.count(&of) > 0 && has_same_values(disputed, wanted.read))
    return difference_in_order(of, order::varies_alike, differing);
  // Places that swap their values would seem to move by much, and so excuse anything.
  const order seen = source_->is_baseline ? order_of(disputed, differing, again) : order::fixed;
  if (seen == order::fixed && is_rounding_noise(disputed, differing, again)) return "";
  if (!source_->is_baseline) return differing.text();
  return difference_in_order(
      of, order_with_pauses(seen, [&] { return order_of(disputed, differing, again); }), differing);
}

// What only follows from the usual pace of the reference's warps doesn't last when those pause.
order reference::order_with_pauses(order usual, const std::function<order()>& look) const {
  if (usual == order::varies_alike || usual == order::varies_in_values) return usual;
  const std::shared_ptr<void> skew = source_->stand->skew_warps(skew_aim::atomics);
  if (!skew) return usual;
  order paused = look();
  if (paused == order::varies_further) paused = look();
  if (paused == order::varies_further) return order::varies_in_other_buckets;
  // A race that only the pauses bring out in the reference excuses nothing.
  const bool excuses =
      paused == order::varies_alike || (paused == order::varies_in_values && usual != order::fixed);
  return excuses ? paused : usual;
}

std::string reference::difference_in_order(const column& of, order seen,
                                           const mismatch& differing) {
  switch (seen) {
    case order::varies_alike:
      is_shuffled_.insert(&of);
      unordered_.push_back(&of);
      return "";
    case order::varies_further:
      unordered_.push_back(&of);
      unsteady_ = concat(of.found->name, " has the values of ", source_->name,
                         ", but further from their places than in any of its runs; if those are "
                         "buckets, they are in the wrong ones");
      return "";
    case order::varies_in_values:
      unsteady_ =
          concat(source_->name, "'s own ", of.found->name, " differs widely from run to run");
      return "";
    case order::varies_in_other_buckets:
      return differing.first + "; the values are the same, but in other buckets";
    case order::varies_in_other_places:
      return differing.first + "; the values are the same, but fill other places";
    case order::varies_otherwise:
      return differing.first + ", and they differ in whatever order they are taken";
    case order::fixed:
      break;
  }
  return differing.text();
}

// Another process may have held the device once, but hardly every time.
bool reference::is_far_slower(double least_us) {
  for (int i = 0; i < 8; ++i) {
    if (run_us_ < 10 * usual_run_us_ + least_us) return false;
    if (run_us_ > 1e5) break;
    run_source(nudge());
  }
  return true;
}

bool reference::reads_beside_buffers() {
  paints other = usual_paints;
  other.beside_inputs = 0x79;
  other.beside_outputs = 0x7A;
  for (const column& each : columns_) {
    run_source(nudge());
    const expected_output first(*each.wanted, view_of(each).read, "", each.check, whole_output);
    const auto differing_with = [&](const paints& with) -> std::size_t {
      run_source(nudge(), with);
      return first.find_in(*each.wanted, view_of(each).read, tolerance_of(each)).count;
    };
    if (differing_with(usual_paints) == 0 && differing_with(other) > 0) return true;
  }
  return false;
}

// A single value that says nothing, or flags that end as they should, leave the other outputs to
// tell.
std::string reference::doubt() const {
  if (!unsteady_.empty()) return unsteady_;
  if (!unchecked_.empty()) return concat("its output ", unchecked_, " is compared with nothing");
  for (const column& each : columns_) {
    if (!each.check.of_sums || source_->check.of_sums) continue;
    return concat(
        each.found->name, " has another size in ", source_->name,
        ", so only the totals were compared; `check: {compare: sum}` says that is enough");
  }
  const column* doubted = nullptr;
  bool tells = false;
  for (const column& each : columns_) {
    tells = tells || each.doubt.empty();
    if (each.doubt.empty()) continue;
    const bool is_flags = each.found->use == role::inout && !is_real(each.found->type.element);
    if (each.wanted->element_count() > 1 && !is_flags) return each.doubt;
    doubted = &each;
  }
  if (tells) return "";
  return doubted != nullptr ? doubted->doubt : "it has no output to compare";
}

}  // namespace sdk
}  // namespace gpusweep
