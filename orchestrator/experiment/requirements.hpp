#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "experiment/yaml_node.hpp"
#include "kernel_spec/expression.hpp"
#include "model/cell.hpp"

namespace gpusweep {

// An experiment's `require:` section. One thread at a time may use it.
class requirements {
 public:
  requirements() = default;
  requirements(const yaml::node& section, const manifest& plugin);

  // Whether every rule is true of the cell, or names a parameter that doesn't apply to it. Fails at
  // the rule if that has no value there, as after a division by zero.
  [[nodiscard]] bool allow(const cell& candidate) const;

  // For a space of which nothing is left.
  [[noreturn]] void fail(std::string_view cause) const { rules_.at(0).source.fail(cause); }

 private:
  struct variable {
    std::string parameter;
    bool has_dimensions = false;
    std::optional<std::size_t> dimension;  // of `threads.x`; without one, their product
    bool may_be_unset = false;
    mutable std::unordered_map<std::string, sdk::operand> by_text;

    [[nodiscard]] const sdk::operand& value_of(const setting& given) const;
  };

  struct rule {
    yaml::node source;
    sdk::expression test;
    std::vector<variable> variables;
  };

  static variable variable_named(const std::string& name, const manifest& plugin);
  static bool holds(const rule& one, const cell& candidate);

  std::vector<rule> rules_;
};

}  // namespace gpusweep
