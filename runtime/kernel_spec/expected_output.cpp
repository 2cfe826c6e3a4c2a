#include "kernel_spec/expected_output.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// Takes a run of elements, the index of the first, and their number.
using run_visitor = std::function<void(const unsigned char*, std::size_t, std::size_t)>;

// Indices count elements, as if rows had no padding.
void visit_runs(const own_buffer& buffer, const buffer_reader& read,
                const std::vector<window>& windows, const run_visitor& visit) {
  const std::size_t size = size_of(buffer.type.element);
  const auto pitch = static_cast<std::size_t>(buffer.shape.pitch);
  auto in_row = static_cast<std::size_t>(buffer.shape.width * buffer.type.lanes);
  if (in_row * size == pitch) in_row = static_cast<std::size_t>(buffer.element_count());
  const auto offset_of = [&](std::size_t i) { return i / in_row * pitch + i % in_row * size; };

  for (const window& part : windows) {
    const std::size_t end = part.begin + part.count;
    const std::size_t first = offset_of(part.begin);
    const auto* bytes =
        static_cast<const unsigned char*>(read(first, offset_of(end - 1) + size - first));
    for (std::size_t at = part.begin; at < end;) {
      const std::size_t count = std::min(end - at, in_row - at % in_row);
      visit(bytes + (offset_of(at) - first), at, count);
      at += count;
    }
  }
}

bool is_poison(const unsigned char* element, element_type type) {
  return std::all_of(element, element + size_of(type),
                     [](unsigned char byte) { return byte == poison_byte; });
}

std::vector<window> whole(const own_buffer& buffer) {
  return windows_of(buffer.element_count(), buffer.type.element, {0, 1, true});
}

double sum_of(const own_buffer& buffer, const buffer_reader& read) {
  long double sum = 0;
  visit_runs(buffer, read, whole(buffer),
             [&](const unsigned char* run, std::size_t /*first*/, std::size_t count) {
               for (std::size_t i = 0; i < count; ++i)
                 sum += load_element(buffer.type.element, run, i);
             });
  return static_cast<double>(sum);
}

double tolerance(const std::string& given, double otherwise) {
  return given.empty() ? otherwise : evaluate(given, nullptr, arithmetic::real);
}

// Room for another order of additions, and for fused multiply-adds.
double usual_rtol(element_type type) {
  if (type == element_type::float16) return 1e-2;
  if (type == element_type::float32) return 1e-5;
  return type == element_type::float64 ? 1e-12 : 0;
}

std::string place_of(const own_buffer& buffer, std::size_t index) {
  const std::uint64_t item = index / buffer.type.lanes;
  const std::string lane =
      buffer.type.lanes > 1 ? concat('.', "xyzw"[index % buffer.type.lanes]) : "";
  if (buffer.shape.rows == 1) return concat(buffer.name, '[', item, ']', lane);
  return concat(buffer.name, '[', item / buffer.shape.width, "][", item % buffer.shape.width, ']',
                lane);
}

std::string value_text(const unsigned char* element, element_type type) {
  std::ostringstream text;
  text.precision(size_of(type) == 8 ? 19 : 10);
  text << load_element(type, element, 0)
       << (is_poison(element, type) ? " (probably never written)" : "");
  return text.str();
}

}  // namespace

expected_output::expected_output(const own_buffer& source, const buffer_reader& read,
                                 std::string origin, const check_definition& check,
                                 const verification_pass& pass)
    : type_(source.type.element),
      origin_(std::move(origin)),
      of_sums_(check.of_sums),
      // Rounding errors add up in an output that each run updates.
      rtol_(tolerance(check.rtol, usual_rtol(type_)) * (source.use == role::inout ? pass.runs : 1)),
      atol_(tolerance(check.atol, 0) * (source.use == role::inout ? pass.runs : 1)) {
  bool has_number = false;
  if (of_sums_) {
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
  }
  // A spread of windows may miss the few elements that are written.
  if (has_number || !(pass.every_element || of_sums_)) return;
  throw std::runtime_error(concat("nothing can be checked: ", origin_, " leaves ", source.name,
                                  " NaN. An output that is added to needs `role: inout, fill: 0`"));
}

bool expected_output::is_close(double found, double wanted) const {
  return found == wanted ||
         (std::isfinite(wanted) && std::fabs(found - wanted) <= atol_ + rtol_ * std::fabs(wanted));
}

bool expected_output::matches(const unsigned char* found, element_type type,
                              const unsigned char* wanted) const {
  // Large integers that differ may be one double.
  if (type == type_ && !is_real(type) && rtol_ == 0 && atol_ == 0)
    return std::memcmp(found, wanted, size_of(type)) == 0;
  const double left = load_element(type, found, 0);
  const double right = load_element(type_, wanted, 0);
  if (std::isnan(left) && std::isnan(right))
    return is_poison(found, type) == is_poison(wanted, type_);
  return is_close(left, right);
}

void expected_output::require_in(const own_buffer& output, const buffer_reader& read) const {
  if (of_sums_) {
    const double sum = sum_of(output, read);
    if (is_close(sum, sum_)) return;
    throw wrong_result(
        concat("the sum of ", output.name, " is ", sum, ", but ", origin_, " gives ", sum_));
  }
  const element_type type = output.type.element;
  const std::size_t found_size = size_of(type);
  const std::size_t wanted_size = size_of(type_);
  const unsigned char* wanted = values_.data();
  visit_runs(
      output, read, windows_, [&](const unsigned char* run, std::size_t first, std::size_t count) {
        const bool same = type == type_ && std::memcmp(run, wanted, count * found_size) == 0;
        for (std::size_t i = 0; i < count && !same; ++i) {
          if (matches(run + i * found_size, type, wanted + i * wanted_size)) continue;
          throw wrong_result(concat(place_of(output, first + i), " is ",
                                    value_text(run + i * found_size, type), ", but ", origin_,
                                    " gives ", value_text(wanted + i * wanted_size, type_)));
        }
        wanted += count * wanted_size;
      });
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
