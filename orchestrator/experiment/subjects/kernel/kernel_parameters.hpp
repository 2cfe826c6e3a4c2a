#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "experiment/subjects/kernel/own_kernels.hpp"
#include "experiment/yaml/yaml_node.hpp"
#include "model/manifest.hpp"

namespace gpusweep {

// The names of the parameters that a kernel depends on: its own, and built-in ones such as
// `elements` and `threads`.
using name_set = std::set<std::string>;

// What the entries of `kernels:` declare under `parameters` and `defines`. A name means one
// parameter in the whole experiment, so any kernel may use what another declares.
class kernel_parameters {
 public:
  // Gives the names.
  name_set declare(const yaml::fields& entry);

  [[nodiscard]] const std::vector<parameter>& all() const { return all_; }
  [[nodiscard]] bool has(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> names() const;

  // The plugin's manifest with the kernels and their parameters added. They shadow built-in names.
  [[nodiscard]] manifest extend(const manifest& plugin,
                                const std::map<std::string, name_set>& kernels,
                                own_kernels known) const;

 private:
  void add(const yaml::node& key, const yaml::node_ptr& value, bool is_define);

  std::vector<parameter> all_;
  bool has_capture_ = false;  // whose blocks are as they were, unless a cell says otherwise
};

}  // namespace gpusweep
