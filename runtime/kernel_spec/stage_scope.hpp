#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "kernel_spec/definition.hpp"
#include "kernel_spec/expression.hpp"
#include "kernel_spec/value_type.hpp"
#include "sdk/workload/grid.hpp"

// What the names in a kernel's definition mean in one cell. All of it throws std::invalid_argument.
namespace gpusweep {
namespace sdk {

struct file_values {
  std::shared_ptr<const std::string> bytes;
  std::size_t offset;
};

// Rows of `width` items, each row starting `pitch` bytes after the one before.
struct buffer_shape {
  std::uint64_t width;
  std::uint64_t rows;
  std::uint64_t pitch;

  std::uint64_t count() const { return width * rows; }
  std::uint64_t bytes() const { return pitch * rows; }
};

struct cell_scope {
  settings parameters;
  unsigned sm_count;
  std::function<std::shared_ptr<const std::string>(const std::string& path)> file;

  // The value of a parameter that the experiment declares. Null if there is none or it is unset.
  const std::string* declared(const std::string& name) const;

  // With the names of declared parameters replaced by their values.
  std::string substituted(const std::string& code) const;

  // Likewise, but only the names in braces.
  std::string with_braces_filled(const std::string& option) const;

  // A `count` of 0 accepts any.
  file_values values_in(const std::string& path, const value_type& type, std::uint64_t count) const;
};

// With the files that the orchestrator put in this machine's cache.
cell_scope scope_on_target(const cell& cell, const kernel_definition& kernel, unsigned sm_count);

using stage_types = std::map<const argument_definition*, compiled_type>;

// A number for each index.
using formula = std::function<double(std::uint64_t)>;

class stage_scope {
 public:
  stage_scope(const cell_scope& cell, const stage_definition& stage)
      : cell_(&cell), stage_(&stage) {}

  const cell_scope& cell() const { return *cell_; }
  const stage_definition& stage() const { return *stage_; }

  stage_scope with_types(stage_types types) const;
  stage_scope with_threads(const dimensions& threads) const;
  stage_scope with_grid(const grid& shape) const;

  double evaluate(const std::string& expression, arithmetic mode) const;
  std::uint64_t size(const std::string& expression, std::uint64_t least = 1) const;
  std::vector<std::uint64_t> sizes(const text_list& expressions) const;

  // Of an expression that names the index `i`. Empty for any other.
  formula formula_of(const std::string& text, arithmetic mode) const;

  // Null where no compiler has been asked, as in `plan`.
  const compiled_type* compiled(const argument_definition& argument) const;

  // A struct counts as so many bytes, and an image as a pointer to its texels.
  value_type declared_type_of(const argument_definition& argument) const;

  // The same, unless the signature has another narrow real, which would be misread.
  value_type type_of(const argument_definition& argument) const;
  buffer_shape shape_of(const argument_definition& argument) const;

 private:
  double variable(const std::string& name) const;
  double property(const argument_definition& argument, const std::string& name) const;
  void learn(const std::string& name, const dimensions& sizes);

  const cell_scope* cell_;
  const stage_definition* stage_;
  std::shared_ptr<const stage_types> types_;
  std::map<std::string, double> grid_;
  int depth_ = 0;  // of counts that name other counts
};

}  // namespace sdk
}  // namespace gpusweep
