#include "analysis/judge/pairing.hpp"

namespace gpusweep {
namespace {

struct candidate {
  const cell_record* cell;
  value_map others;  // its settings, less the varied ones
};

// By experiment and by which parameters apply, so that each group can be joined through an index.
using groups = std::map<std::pair<std::string, std::set<std::string>>, std::vector<candidate>>;

groups group(const run_record& run, const std::set<std::string>& varied, const cell_test& passes) {
  groups grouped;
  for (const cell_record& each : run.cells) {
    if (!passes(each.identity)) continue;
    value_map others = parse_settings(each.identity.settings);
    std::erase_if(others, [&](const auto& entry) { return varied.contains(entry.first); });
    std::set<std::string> names;
    for (const auto& entry : others) names.insert(entry.first);
    grouped[{each.identity.experiment, names}].push_back({&each, std::move(others)});
  }
  return grouped;
}

value_map restricted(value_map values, const std::set<std::string>& names) {
  std::erase_if(values, [&](const auto& entry) { return !names.contains(entry.first); });
  return values;
}

std::string shared_key(const cell_record& a, const cell_record& b,
                       const std::set<std::string>& varied) {
  value_map values = parse_settings(a.identity.key);
  values.merge(parse_settings(b.identity.key));
  cell shared;
  for (const auto& [name, value] : values) {
    if (!varied.contains(name))
      shared.settings.push_back(std::make_shared<setting>(setting{name, value, "", ""}));
  }
  return shared.settings_text();
}

}  // namespace

std::vector<cell_pair> pair_cells(const run_record& run, const std::set<std::string>& varied,
                                  const cell_test& is_a, const cell_test& is_b) {
  std::vector<cell_pair> pairs;
  const groups all_b = group(run, varied, is_b);
  for (const auto& [kind_a, side_a] : group(run, varied, is_a)) {
    for (const auto& [kind_b, side_b] : all_b) {
      if (kind_a.first != kind_b.first) continue;
      std::map<value_map, std::vector<const cell_record*>> index;
      for (const candidate& b : side_b)
        index[restricted(b.others, kind_a.second)].push_back(b.cell);
      for (const candidate& a : side_a) {
        for (const cell_record* b : index[restricted(a.others, kind_b.second)]) {
          if (b != a.cell) pairs.push_back({shared_key(*a.cell, *b, varied), a.cell, b});
        }
      }
    }
  }
  return pairs;
}

}  // namespace gpusweep
