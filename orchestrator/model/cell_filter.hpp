#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/cell.hpp"

namespace gpusweep {

// `key=value` as typed on the command line.
struct assignment {
  std::string key;
  std::string value;
};

assignment parse_assignment(std::string_view text, std::string_view option);

// The alternatives that an assignment lists: `memory=device,managed` has two. In a grid, blocks or
// threads the comma separates dimensions instead.
std::vector<std::vector<setting_ptr>> parse_alternatives(const manifest& plugin,
                                                         const assignment& given);

// Selects the cells that match every key, each by any of its alternatives. Defaults match too; a
// parameter that doesn't apply to a cell matches nothing.
class cell_filter {
 public:
  void allow(const std::string& key, std::vector<setting_ptr> alternative);

  [[nodiscard]] bool matches(const cell& candidate) const;
  [[nodiscard]] bool matches(const value_map& candidate) const;

 private:
  template <class HasSetting>
  bool matches_by(HasSetting has) const;

  std::map<std::string, std::vector<std::vector<setting_ptr>>> alternatives_;
};

}  // namespace gpusweep
