#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/enum_names.hpp"

namespace gpusweep {

GPUSWEEP_ENUM(parameter_type, choice, count, size, duration, real, boolean, dimensions, text);

// Cells that differ in a `process` parameter can't share a worker.
GPUSWEEP_ENUM(parameter_scope, cell, process);

// A `size` sets what work is done, so cells that differ in one aren't ranked against each other. A
// `setting` chooses how the same work is done.
GPUSWEEP_ENUM(parameter_role, size, setting);

// One parameter with one value. All spellings of a value give equal settings.
struct setting {
  std::string name;
  std::string text;  // as in cell keys: 2us, 64,64
  std::string json;  // typed, with durations in microseconds: 2, [64,64]
  std::string wire;  // for plugins: as `text`, but durations in nanoseconds
};
// Shared, since a large matrix repeats a few settings in many cells.
using setting_ptr = std::shared_ptr<const setting>;

// Met when the parameter applies and has one of the values or, if `negated`, none of them.
struct condition {
  std::string parameter;
  std::vector<std::string> values;
  bool negated = false;
  bool of_any_kernel = false;  // it may also be met by another parameter that names a kernel
};

struct parameter {
  std::string name;
  std::string description;
  std::string noun;  // what errors call a value: "memory mode"
  parameter_type type = parameter_type::text;
  parameter_scope scope = parameter_scope::cell;
  std::optional<parameter_role> role;  // without one, `explain` infers it
  std::vector<std::string> words;      // a choice's values, or words that may stand for a number
  bool is_axis = false;                // belongs to the four axes
  bool names_kernel = false;           // a choice of the built-in kernels, and of a file's own
  bool is_own = false;                 // of an own kernel. As `text`, it takes numbers and words
  bool is_define = false;              // an own kernel's macro
  bool is_verbatim = false;            // a program's. As `text`, a value stays as it was written
  bool per_sm = false;                 // takes N/sm
  std::optional<double> minimum;       // in bytes and nanoseconds for sizes and durations
  std::optional<double> maximum;
  std::vector<std::string> own_worker;  // values that leave their mark on a process
  setting_ptr default_value;
  std::vector<condition> applies_when;

  // Throws an input_error without a position.
  [[nodiscard]] setting_ptr parse(std::string_view text) const;

  // For numeric types: text to a number in the unit of `minimum`, and back.
  [[nodiscard]] double to_number(std::string_view text) const;
  [[nodiscard]] std::string number_text(double number) const;
  [[nodiscard]] bool is_numeric() const;
  [[nodiscard]] bool takes_fractions() const;

  // Whether this stands for the lack of a value, in an own parameter that has no default.
  [[nodiscard]] bool is_unset(const setting& value) const;

  // A file may change a default of its own, so a key names each value of an own parameter.
  [[nodiscard]] bool is_in_key(const setting& value) const;

  // What plugins call it. An own one has a prefix, since it may shadow one of theirs.
  [[nodiscard]] std::string wire_name() const;

  // "kernel is spin", "streams is not default". Empty if it always applies.
  [[nodiscard]] std::string applies_when_text() const;
};

// The setting of a parameter that no manifest declares: a number if it reads as one, else text.
setting_ptr untyped_setting(std::string_view name, std::string_view text);

}  // namespace gpusweep
