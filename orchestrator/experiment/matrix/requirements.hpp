#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "experiment/matrix/axis.hpp"
#include "kernel_spec/expression.hpp"
#include "search/space.hpp"

namespace gpusweep {

// An experiment's `require:` section. One thread at a time may use it.
class requirements {
 public:
  requirements() = default;
  requirements(const yaml::node& section, const manifest& plugin);

  // Whether every rule is true of the cell, or names a parameter that doesn't apply to it. Fails at
  // the rule if that has no value there, as after a division by zero.
  [[nodiscard]] bool allow(const cell& candidate) const;

  // The rules as quick tests of the points of a search, where `example` is any of its cells. They
  // leave to allow() the rules that name one of the parameters in `open`, and all errors.
  [[nodiscard]] std::vector<search::constraint> constraints(
      const cell& example, const std::vector<axis>& searched,
      const std::set<std::string>& open) const;

  [[nodiscard]] bool empty() const { return rules_.empty(); }

  // For a space of which nothing is left.
  [[noreturn]] void fail(std::string_view cause) const { rules_.at(0).source.fail(cause); }

 private:
  struct variable {
    std::string parameter;
    bool has_dimensions = false;
    std::optional<std::size_t> dimension;  // of `threads.x`; without one, their product
    bool may_be_unset = false;
    mutable std::unordered_map<std::string, sdk::operand> by_text;

    [[nodiscard]] bool has_value(const setting* given) const;
    [[nodiscard]] const sdk::operand& value_of(const setting& given) const;
  };

  struct rule {
    yaml::node source;
    sdk::expression test;
    std::vector<variable> variables;
  };

  static variable variable_named(const std::string& name, const manifest& plugin);
  static bool holds(const rule& one, const cell& candidate);
  static std::optional<search::constraint> constraint_of(const rule& one, const cell& example,
                                                         const std::vector<axis>& searched);

  std::vector<rule> rules_;
};

}  // namespace gpusweep
