#include "experiment/yaml/grouped_numbers.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <bit>

#include "base/text.hpp"

namespace gpusweep {
namespace {

using words = std::vector<std::string>;

// `parts` had no space between them. That is how people also write [128,256,512], so there must be
// a further sign: a leading zero, spaces elsewhere in the list, or a power of two.
std::optional<std::string> warning_for(const words& parts, bool others_have_spaces) {
  const auto is_group = [](const std::string& part) { return is_digits(part) && part.size() == 3; };
  const bool has_zero = std::ranges::any_of(
      parts.begin() + 1, parts.end(),
      [&](const std::string& part) { return is_group(part) && part[0] == '0'; });
  const bool is_number = parts.size() > 1 && parts.size() <= 6 && is_digits(parts[0]) &&
                         parts[0].size() <= 3 &&
                         std::all_of(parts.begin() + 1, parts.end(), is_group);
  if (!has_zero &&
      !(is_number && (others_have_spaces || std::has_single_bit(std::stoull(join(parts, ""))))))
    return std::nullopt;
  return fmt::format(
      "{} is read as {} values, since a comma separates them; write one number without commas",
      join(parts, ","), parts.size());
}

void add_warnings(const yaml::node& node, words& to) {
  for (const yaml::entry& each : node.entries) add_warnings(*each.value, to);
  std::vector<std::pair<const yaml::node*, words>> runs;
  const yaml::node* last = nullptr;
  for (const yaml::node_ptr& item : node.items) {
    add_warnings(*item, to);
    if (last == nullptr || item->line != last->line ||
        item->column != last->column + last->text.size() + 1)
      runs.emplace_back(item.get(), words());
    runs.back().second.push_back(item->text);
    last = item.get();
  }
  for (const auto& [first, parts] : runs) {
    const bool has_spaces =
        runs.front().first->line == runs[std::min<std::size_t>(1, runs.size() - 1)].first->line &&
        runs.size() > 1;
    if (const auto warning = warning_for(parts, has_spaces))
      to.push_back(first->where() + ": " + *warning);
  }
}

}  // namespace

std::vector<std::string> warn_of_grouped_numbers(const yaml::node& matrix) {
  words all;
  add_warnings(matrix, all);
  return all;
}

std::vector<std::string> warn_of_grouped_numbers(const std::string& assignment) {
  const auto warning = warning_for(split(assignment.substr(assignment.find('=') + 1), ','), false);
  return warning ? words{assignment + ": " + *warning} : words();
}

}  // namespace gpusweep
