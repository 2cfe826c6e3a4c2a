#pragma once

#include <set>
#include <string>
#include <vector>

#include "experiment/yaml/yaml_node.hpp"
#include "model/cell_filter.hpp"
#include "model/manifest.hpp"

namespace gpusweep {

inline constexpr std::size_t most_cells = 100'000;

// One value of an axis. A grid or a mapping sets several parameters together.
using choice = std::vector<setting_ptr>;

struct axis {
  std::string name;
  yaml::node_ptr key;  // where it was written
  std::vector<choice> choices;
};

// Reads axes and the mappings that stand for them, and refuses to build more values than the cell
// limit could ever admit.
class axis_reader {
 public:
  explicit axis_reader(const manifest& plugin) : plugin_(&plugin) {}

  // An entry of `matrix`: a value, a range, a mapping, or a list of these.
  axis read_axis(const yaml::entry& source);

  // A mapping of parameters to values, as one axis per key. Here a list under `blocks` or `threads`
  // is one value of several dimensions.
  std::vector<axis> read_mapping(const yaml::node& source, std::string_view what);

  // A mapping as a filter: every key must match, by any of its values.
  cell_filter read_filter(const yaml::node& source, std::string_view what);

 private:
  void add_item(axis& to, const yaml::node& item);
  void add_range(axis& to, const yaml::node& range);
  void add_zip(axis& to, const yaml::node& mapping);
  void add(axis& to, choice value);

  const manifest* plugin_;
  std::size_t values_ = 0;
};

cell_filter filter_of(const std::vector<axis>& axes);

std::set<std::string> parameters_of(const axis& source);

// With each choice once.
axis without_repeats(axis source);

// Two axes that set one parameter would contradict each other.
void refuse_overlap(const std::vector<axis>& axes);

// The number of combinations, as a double because it may be astronomical.
double combinations(const std::vector<axis>& axes);

// Calls `visit` with the settings of each combination. The last axis varies fastest.
template <class Visit>
void for_each_combination(const std::vector<axis>& axes, Visit visit) {
  std::vector<std::size_t> position(axes.size());
  choice settings;
  for (bool more = true; more;) {
    settings.clear();
    for (std::size_t i = 0; i < axes.size(); ++i) {
      const choice& chosen = axes[i].choices[position[i]];
      settings.insert(settings.end(), chosen.begin(), chosen.end());
    }
    visit(settings);
    more = false;
    for (std::size_t i = axes.size(); i-- > 0 && !more;) {
      position[i] = (position[i] + 1) % axes[i].choices.size();
      more = position[i] != 0;
    }
  }
}

}  // namespace gpusweep
