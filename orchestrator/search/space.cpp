#include "search/space.hpp"

#include <set>

namespace gpusweep::search {
namespace {

// Empty text stands for a parameter that doesn't apply.
std::string value_in(const value_map& values, const std::string& name) {
  const auto found = values.find(name);
  return found != values.end() ? found->second : "";
}

}  // namespace

point_finder::point_finder(const std::vector<dimension>& dimensions) {
  for (const dimension& choices : dimensions) {
    index& made = dimensions_.emplace_back();
    for (std::uint32_t i = 0; i < choices.size(); ++i) {
      std::vector<std::string> names;
      std::vector<std::string> values;
      for (const auto& [name, value] : choices[i]) {
        names.push_back(name);
        values.push_back(value);
      }
      made[names].emplace(values, i);
    }
  }
}

bool point_finder::covers(const value_map& values, std::size_t which) const {
  return std::ranges::any_of(dimensions_[which], [&](const auto& each) {
    return std::ranges::any_of(each.first, [&](const auto& name) { return values.contains(name); });
  });
}

std::optional<point> point_finder::find(const value_map& values) const {
  point made(dimensions_.size());
  for (std::size_t d = 0; d < made.size(); ++d) {
    std::size_t most_names = 0;
    for (const auto& [names, choices] : dimensions_[d]) {
      const auto found = choices.find(
          transformed(names, [&](const auto& each) { return value_in(values, each); }));
      if (found == choices.end() || names.size() <= most_names) continue;
      made[d] = found->second;
      most_names = names.size();
    }
    if (most_names == 0 && covers(values, d)) return std::nullopt;
  }
  return made;
}

space space_of(const std::vector<value_map>& cells) {
  std::map<std::string, std::set<std::string>> values;
  for (const value_map& each : cells) {
    for (const auto& [name, value] : each) values[name];
  }
  space made;
  for (auto& [name, taken] : values) {
    for (const value_map& each : cells) taken.insert(value_in(each, name));
    if (taken.size() < 2) continue;
    dimension& choices = made.dimensions.emplace_back();
    for (const std::string& value : taken) choices.push_back({{name, value}});
  }
  const point_finder finder(made.dimensions);
  made.listed = transformed(cells, [&](const value_map& each) { return *finder.find(each); });
  return made;
}

}  // namespace gpusweep::search
