#include "experiment/matrix/exclusions.hpp"

#include <algorithm>

namespace gpusweep {

void exclusions::add(const std::vector<axis>& entry) {
  constexpr double most_listed = 256;
  const std::size_t position = count_++;
  if (combinations(entry) > most_listed) {
    wide_.emplace_back(position, filter_of(entry));
    return;
  }
  for_each_combination(entry, [&](choice settings) {
    std::ranges::sort(settings, {}, &setting::name);
    std::string values;
    for (const setting_ptr& each : settings) (values += each->text) += '\0';
    by_names_[transformed(settings, &setting::name)][values].push_back(position);
  });
}

bool exclusions::match(const cell& candidate, std::vector<bool>& matched) const {
  bool any = false;
  for (const auto& [names, entries] : by_names_) {
    std::string values;
    for (const std::string& name : names) {
      if (const setting* actual = candidate.find(name)) (values += actual->text) += '\0';
    }
    const auto found = entries.find(values);
    if (found == entries.end()) continue;
    any = true;
    for (const std::size_t position : found->second) matched[position] = true;
  }
  for (const auto& [position, filter] : wide_) {
    if ((any && matched[position]) || !filter.matches(candidate)) continue;
    any = true;
    matched[position] = true;
  }
  return any;
}

}  // namespace gpusweep
