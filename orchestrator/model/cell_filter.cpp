#include "model/cell_filter.hpp"

#include <fmt/format.h>

namespace gpusweep {

assignment parse_assignment(std::string_view text, std::string_view option) {
  const auto equals = text.find('=');
  if (equals == std::string_view::npos || equals == 0 || equals + 1 == text.size()) {
    throw input_error(fmt::format("{} takes key=value, not {}", option, json_quote(text)));
  }
  return {std::string(trim(text.substr(0, equals))), std::string(trim(text.substr(equals + 1)))};
}

std::vector<std::vector<setting_ptr>> parse_alternatives(const manifest& plugin,
                                                         const assignment& given) {
  const parameter* spec = plugin.find_parameter(given.key);
  if (spec == nullptr || spec->type == parameter_type::dimensions ||
      (spec->type == parameter_type::text && !spec->is_own)) {
    return {plugin.parse(given.key, given.value)};
  }
  return transformed(split(given.value, ','),
                     [&](const auto& value) { return std::vector{spec->parse(trim(value))}; });
}

void cell_filter::allow(const std::string& key, std::vector<setting_ptr> alternative) {
  alternatives_[key].push_back(std::move(alternative));
}

template <class HasSetting>
bool cell_filter::matches_by(HasSetting has) const {
  return std::ranges::all_of(alternatives_, [&](const auto& entry) {
    return std::ranges::any_of(entry.second, [&](const std::vector<setting_ptr>& alternative) {
      return std::ranges::all_of(alternative, has);
    });
  });
}

bool cell_filter::matches(const cell& candidate) const {
  return matches_by([&](const setting_ptr& wanted) {
    const setting* actual = candidate.find(wanted->name);
    return actual != nullptr && actual->text == wanted->text;
  });
}

bool cell_filter::matches(const value_map& candidate) const {
  return matches_by([&](const setting_ptr& wanted) {
    const auto actual = candidate.find(wanted->name);
    return actual != candidate.end() && actual->second == wanted->text;
  });
}

}  // namespace gpusweep
