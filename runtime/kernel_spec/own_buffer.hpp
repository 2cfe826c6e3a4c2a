#pragma once

#include <string>
#include <vector>

#include "kernel_spec/stage_scope.hpp"

namespace gpusweep {
namespace sdk {

// What a buffer holds at the start: a file's values, a formula's, or numbers from `least` to
// `most`.
struct fill_rule {
  file_values file = file_values();
  element_type file_type = element_type::uint8;
  bool has_padding = false;  // the file has that of the rows too
  formula of_index;
  double least = 0;
  double most = 0;
  bool repeats = true;        // the random numbers may
  bool ignores_seed = false;  // they are the same in every pass
  bool is_unbounded = false;  // nothing says that they must lie from `least` to `most`

  // If set, it gives what each value becomes, from the value and its index.
  std::function<double(double, std::uint64_t)> change;

  bool is_random() const { return !file.bytes && !of_index && least < most; }
};

// An array of items with its numbers worked out. Stages share it by name.
struct own_buffer {
  std::string name;
  value_type type = value_type();
  role use = role::in;  // over all the stages
  buffer_shape shape = buffer_shape();
  fill_rule fill;
  reset_rule reset = reset_rule::never;
  bool states_reset = false;
  bool is_partial = false;
  bool needs_zeros = false;  // of scratch space
  array_shape array;

  // Of an array of structs: each field, as a buffer with a row for each struct.
  std::vector<own_buffer> members;
  std::size_t offset = 0;  // of such a member, in its row

  std::uint64_t element_count() const { return shape.count() * type.lanes; }
};

// Of a pointer, an image, or what a struct or a symbol holds. Throws std::invalid_argument.
own_buffer buffer_of(const argument_definition& given, const stage_scope& scope);

reset_rule reset_rule_of(const argument_definition& given, bool may_change);

}  // namespace sdk
}  // namespace gpusweep
