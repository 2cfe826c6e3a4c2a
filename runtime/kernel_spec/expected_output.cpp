#include "kernel_spec/expected_output.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {
namespace {

double sum_of(const own_buffer& buffer, const buffer_reader& read) {
  long double sum = 0;
  visit_runs(buffer, read, every_window(buffer),
             [&](const unsigned char* run, std::size_t /*first*/, std::size_t count) {
               for (std::size_t i = 0; i < count; ++i)
                 sum += load_element(buffer.type.element, run, i);
             });
  return static_cast<double>(sum);
}

// The median size of the values that are finite and not 0, which a few sentinels don't move.
double magnitude_of(const std::vector<unsigned char>& values, element_type type) {
  const std::size_t count = values.size() / size_of(type);
  std::vector<double> sizes;
  for (std::size_t i = 0; i < count; i += 2 * (count / 16384) + 1) {
    const double size = std::fabs(load_element(type, values.data(), i));
    if (size > 0 && std::isfinite(size)) sizes.push_back(size);
  }
  if (sizes.empty()) return 0;
  const auto middle = sizes.begin() + static_cast<std::ptrdiff_t>(sizes.size() / 2);
  std::nth_element(sizes.begin(), middle, sizes.end());
  return *middle;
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
  bool has_number = false;
  if (check.of_sums) {
    sum_ = sum_of(source, read);
    has_number = !std::isnan(sum_);
  } else {
    windows_ = windows_of(source.element_count(), type_, pass);
    visit_runs(source, read, windows_,
               [&](const unsigned char* run, std::size_t /*first*/, std::size_t count) {
                 values_.insert(values_.end(), run, run + count * size_of(type_));
                 for (std::size_t i = 0; i < count && !has_number; ++i)
                   has_number = !std::isnan(load_element(type_, run, i));
               });
    magnitude_ = magnitude_of(values_, type_);
  }
  // A spread of windows may miss the few elements that are written.
  if (has_number || !(pass.every_element || check.of_sums)) return;
  throw std::runtime_error(concat("nothing can be checked: ", origin_, " leaves ", source.name,
                                  " NaN. An output that is added to needs `role: inout, fill: 0`"));
}

bool expected_output::matches(const unsigned char* found, element_type type,
                              const unsigned char* wanted, const tolerance& allowed) const {
  // Large integers that differ may be one double.
  if (type == type_ && !is_real(type) && allowed.is_exact())
    return std::memcmp(found, wanted, size_of(type)) == 0;
  const double left = load_element(type, found, 0);
  const double right = load_element(type_, wanted, 0);
  if (std::isnan(left) && std::isnan(right))
    return is_painted(found, type, poison_byte) == is_painted(wanted, type_, poison_byte);
  return allowed.allows(left, right);
}

void expected_output::require_sum(const own_buffer& output, const buffer_reader& read,
                                  tolerance allowed) const {
  const double sum = sum_of(output, read);
  if (allowed.allows(sum, sum_)) return;
  allowed.reject(sum, sum_);
  throw wrong_result(concat("the sum of ", output.name, " is ", sum, ", but ", origin_, " gives ",
                            sum_, "; ", allowed.advice()));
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
  const element_type type = output.type.element;
  tolerance allowed(check_, type, type_, magnitude_, runs_);
  if (!members_.empty()) {
    require_members(output, read);
    return;
  }
  if (check_.of_sums) {
    require_sum(output, read, allowed);
    return;
  }
  const std::size_t found_size = size_of(type);
  const std::size_t wanted_size = size_of(type_);
  const unsigned char* wanted = values_.data();
  std::string first_difference;
  std::size_t worst = 0;
  const auto compare = [&](const unsigned char* found, std::size_t index) {
    if (matches(found, type, wanted, allowed)) return;
    if (allowed.reject(load_element(type, found, 0), load_element(type_, wanted, 0))) worst = index;
    if (!first_difference.empty()) return;
    first_difference = concat(place_of(output, index), " is ", value_text(found, type), ", but ",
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
  if (first_difference.empty()) return;
  throw wrong_result(concat(first_difference, "; ", allowed.rejected(), " of ",
                            values_.size() / wanted_size, " compared values differ, the worst by ",
                            brief_number(allowed.worst_error()), " at ", place_of(output, worst),
                            "; ", allowed.advice()));
}

expected_output expected_in_file(const own_buffer& output, const std::string& path,
                                 const cell_scope& scope, const check_definition& check) {
  const file_values values =
      scope.values_in(path, output.type, check.of_sums ? 0 : output.shape.count());
  const std::size_t bytes = values.bytes->size() - values.offset;
  own_buffer packed = output;
  packed.shape = {bytes / output.type.bytes(), 1, bytes};
  const auto read = [&](std::size_t offset, std::size_t /*bytes*/) -> const void* {
    return values.bytes->data() + values.offset + offset;
  };
  return {packed, read, path, check, {0, 1, true}};
}

}  // namespace sdk
}  // namespace gpusweep
