#include "kernel_spec/expected_output.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "support/failure.hpp"
#include "support/quantile.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const std::size_t most_suspects = 4096;

// Keeps an even spread of any number of suspects, and the worst.
class suspect_list {
 public:
  void add(const mismatch::suspect& next, bool is_worst) {
    if (is_worst) worst_ = next;
    if (seen_++ % stride_ != 0) return;
    kept_.push_back(next);
    if (kept_.size() < most_suspects) return;
    for (std::size_t i = 0; i < most_suspects / 2; ++i) kept_[i] = kept_[2 * i];
    kept_.resize(most_suspects / 2);
    stride_ *= 2;
  }

  std::size_t worst() const { return worst_.index; }

  std::vector<mismatch::suspect> by_index() const {
    std::vector<mismatch::suspect> all = kept_;
    const auto place = std::find_if(all.begin(), all.end(), [this](const mismatch::suspect& each) {
      return each.index >= worst_.index;
    });
    if (place == all.end() || place->index != worst_.index) all.insert(place, worst_);
    return all;
  }

 private:
  std::vector<mismatch::suspect> kept_;
  mismatch::suspect worst_ = mismatch::suspect();
  std::size_t seen_ = 0;
  std::size_t stride_ = 1;
};

// The median size of the values that are finite and not 0, which a few sentinels don't move.
double magnitude_of(const std::vector<unsigned char>& values, element_type type) {
  const std::size_t count = values.size() / size_of(type);
  std::vector<double> sizes;
  for (std::size_t i = 0; i < count; i += 2 * (count / 16384) + 1) {
    const double size = std::fabs(load_element(type, values.data(), i));
    if (size > 0 && std::isfinite(size)) sizes.push_back(size);
  }
  return median_of(sizes);
}

std::string value_text(const unsigned char* element, element_type type) {
  std::ostringstream text;
  text.precision(size_of(type) == 8 ? 19 : 10);
  text << load_element(type, element, 0)
       << (is_painted(element, type, poison_byte) ? " (probably never written)" : "");
  return text.str();
}

}  // namespace

expected_output::expected_output(const own_buffer& source, const buffer_reader& read,
                                 std::string origin, const check_definition& check,
                                 const verification_pass& pass)
    : name_(source.name),
      type_(source.type.element),
      origin_(std::move(origin)),
      check_(check),
      runs_(source.use == role::inout ? pass.runs : 1) {
  for (const own_buffer& each : source.members)
    members_.emplace_back(each, read, origin_, check, pass);
  if (!members_.empty()) return;
  if (check.of_sums) {
    sum_ = sum_of(source, read);
    has_number_ = !std::isnan(sum_);
    return;
  }
  windows_ = windows_of(source.element_count(), type_, pass);
  if (pass.every_element)
    values_.reserve(static_cast<std::size_t>(source.element_count()) * size_of(type_));
  visit_runs(source, read, windows_,
             [&](const unsigned char* run, std::size_t /*first*/, std::size_t count) {
               values_.insert(values_.end(), run, run + count * size_of(type_));
               for (std::size_t i = 0; i < count && !has_number_; ++i)
                 has_number_ = !std::isnan(load_element(type_, run, i));
             });
  magnitude_ = magnitude_of(values_, type_);
  // A spread of windows may miss the few elements that are written.
  has_number_ = has_number_ || !pass.every_element;
}

bool expected_output::matches(const unsigned char* found, element_type type,
                              const unsigned char* wanted, const tolerance& allowed,
                              const exemptions& exempt) const {
  const bool is_unwritten = is_painted(wanted, type_, poison_byte);
  if (is_unwritten && is_painted(found, type, exempt.paint)) return true;
  // Large integers that differ may be one double.
  if (type == type_ && !is_real(type) && allowed.is_exact())
    return std::memcmp(found, wanted, size_of(type)) == 0;
  const double left = load_element(type, found, 0);
  const double right = load_element(type_, wanted, 0);
  if (exempt.undefined && !std::isfinite(right) && !is_unwritten) return true;
  if (std::isnan(left) && std::isnan(right))
    return is_painted(found, type, poison_byte) == is_unwritten;
  return allowed.allows(left, right);
}

mismatch expected_output::find_in_sum(const own_buffer& output, const buffer_reader& read,
                                      tolerance allowed, const exemptions& exempt) const {
  const double sum = sum_of(output, read);
  mismatch made;
  if (allowed.allows(sum, sum_) || (std::isnan(sum) && std::isnan(sum_)) ||
      (exempt.undefined && !std::isfinite(sum_)))
    return made;
  allowed.reject(sum, sum_);
  made.count = 1;
  made.suspects.push_back({0, sum, sum_});
  made.first = concat("the sum of ", output.name, " is ", sum, ", but ", origin_, " gives ", sum_);
  made.rest = allowed.advice();
  return made;
}

void expected_output::require_members(const own_buffer& output, const buffer_reader& read) const {
  for (const expected_output& wanted : members_) {
    const auto same =
        std::find_if(output.members.begin(), output.members.end(),
                     [&](const own_buffer& each) { return each.name == wanted.name_; });
    if (same == output.members.end())
      throw std::runtime_error(concat(origin_, " has ", wanted.name_, ", which the kernel lacks"));
    wanted.require_in(*same, read);
  }
}

void expected_output::require_in(const own_buffer& output, const buffer_reader& read) const {
  if (!members_.empty()) {
    require_members(output, read);
    return;
  }
  const mismatch found =
      find_in(output, read, tolerance(check_, output.type.element, type_, magnitude_, runs_));
  if (found.count == 0) return;
  if (has_number_) throw wrong_result(found.text());
  throw std::runtime_error(concat("nothing can be checked: ", origin_, " leaves ", name_,
                                  " NaN. An output that is added to needs `role: inout, fill: 0`"));
}

mismatch expected_output::find_in(const own_buffer& output, const buffer_reader& read,
                                  tolerance allowed, const exemptions& exempt) const {
  if (check_.of_sums) return find_in_sum(output, read, allowed, exempt);
  const element_type type = output.type.element;
  const std::size_t found_size = size_of(type);
  const std::size_t wanted_size = size_of(type_);
  const unsigned char* wanted = values_.data();
  mismatch made;
  suspect_list suspects;
  const auto compare = [&](const unsigned char* found, std::size_t index) {
    if (matches(found, type, wanted, allowed, exempt)) return;
    const mismatch::suspect next = {index, load_element(type, found, 0),
                                    load_element(type_, wanted, 0)};
    suspects.add(next, allowed.reject(next.found, next.wanted));
    if (!made.first.empty()) return;
    // A program's data may be private, and this text is stored.
    made.first = check_.is_of_capture
                     ? concat(place_of(output, index), " isn't what ", origin_, " gives")
                     : concat(place_of(output, index), " is ", value_text(found, type), ", but ",
                              origin_, " gives ", value_text(wanted, type_));
  };
  visit_runs(output, read, windows_,
             [&](const unsigned char* run, std::size_t first, std::size_t count) {
               if (type == type_ && std::memcmp(run, wanted, count * found_size) == 0) {
                 wanted += count * wanted_size;
                 return;
               }
               for (std::size_t i = 0; i < count; ++i, wanted += wanted_size)
                 compare(run + i * found_size, first + i);
             });
  made.count = allowed.rejected();
  if (made.count == 0) return made;
  made.suspects = suspects.by_index();
  made.rest = concat(made.count, " of ", values_.size() / wanted_size,
                     " compared values differ, the worst by ", brief_number(allowed.worst_error()),
                     " at ", place_of(output, suspects.worst()), "; ", allowed.advice());
  return made;
}

output_in_file::output_in_file(const own_buffer& output, const std::string& path,
                               const cell_scope& scope, const check_definition& check)
    : packed(output) {
  const file_values values =
      scope.values_in(path, output.type, check.of_sums ? 0 : output.shape.count());
  const std::size_t bytes = values.bytes->size() - values.offset;
  packed.shape = {bytes / output.type.bytes(), 1, bytes};
  read = [values](std::size_t offset, std::size_t /*bytes*/) -> const void* {
    return values.bytes->data() + values.offset + offset;
  };
}

}  // namespace sdk
}  // namespace gpusweep
