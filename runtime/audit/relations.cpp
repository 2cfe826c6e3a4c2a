#include "audit/relations.hpp"

#include <algorithm>
#include <cmath>

#include "support/failure.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// Widely, since rounding has been judged by then, and could change the order of sorted items.
bool are_about_equal(const std::vector<double>& one, const std::vector<double>& other) {
  return one.size() == other.size() &&
         std::equal(one.begin(), one.end(), other.begin(), [](double a, double b) {
           return a == b || std::fabs(a - b) <= 1e-3 * std::fabs(b);
         });
}

item_list items_of(const unordered_output& output) {
  item_list items;
  add_to_items(items, *output.column, output.read);
  return items;
}

// An index that points nowhere gives an empty item.
item_list looked_up(item_list indices, const item_list& table) {
  for (std::vector<double>& each : indices) {
    const bool is_inside = each[0] >= 0 && each[0] < static_cast<double>(table.size());
    each = is_inside ? table[static_cast<std::size_t>(each[0])] : std::vector<double>();
  }
  return indices;
}

}  // namespace

bool relation::is_like(const relation& other) const {
  return values.size() == other.values.size() &&
         std::equal(values.begin(), values.end(), other.values.begin(), are_about_equal);
}

std::vector<relation> relations_among(const std::vector<unordered_output>& outputs) {
  std::vector<relation> all = {
      {concat("those of ", outputs[0].column->name,
              " aren't in the same items, or beside the same values of another output"),
       {}}};
  for (const unordered_output& each : outputs) add_to_items(all[0].values, *each.column, each.read);
  std::sort(all[0].values.begin(), all[0].values.end());
  for (const unordered_output& index : outputs) {
    if (is_real(index.column->type.element) || index.column->type.lanes != 1) continue;
    for (const unordered_output& table : outputs) {
      if (&table == &index) continue;
      all.push_back({concat(index.column->name, " points to other values of ", table.column->name),
                     looked_up(items_of(index), items_of(table))});
    }
  }
  return all;
}

}  // namespace sdk
}  // namespace gpusweep
