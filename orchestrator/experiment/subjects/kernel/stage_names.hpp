#pragma once

#include <string>
#include <vector>

#include "experiment/subjects/kernel/kernel_parameters.hpp"
#include "kernel_spec/definition.hpp"

namespace gpusweep {

// The SDK's errors, at a place in the file.
template <class Action>
auto at_node(const yaml::node& where, Action action) {
  try {
    return action();
  } catch (const std::invalid_argument& error) {
    where.fail(error.what());
  }
}

void refuse_keys(const yaml::fields& given, std::initializer_list<const char*> keys,
                 std::string_view cause);

// The names that the expressions of one entry of `kernels:` may use, and those that they do.
class stage_names {
 public:
  explicit stage_names(const kernel_parameters& declared);

  void add_buffer(const std::string& label);

  // Notes the parameters that stand in a type or a function's name. Gives whether there was any.
  bool note_declared_in(const std::string& code);

  // Notes those in braces, and fails at any other name there.
  void note_braces_in(const yaml::node& option);

  // Empty if the key is missing. With `has_index`, it may also use `i`.
  std::string expression(const yaml::fields& given, const std::string& key, bool has_index = false);
  sdk::text_list expressions(const yaml::fields& given, const std::string& key, std::size_t most);

  [[nodiscard]] const name_set& used() const { return used_; }

 private:
  std::string checked(const yaml::node& source, const std::string& key, bool has_index);
  [[noreturn]] void fail_unknown(const yaml::node& source, const std::string& name,
                                 const std::string& key) const;

  const kernel_parameters* declared_;
  std::vector<std::string> variables_;
  name_set used_;
};

// What may be names in a piece of C++ or in a compiler's option.
std::vector<std::string> words_in(std::string code);

}  // namespace gpusweep
