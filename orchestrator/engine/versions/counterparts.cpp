#include "engine/versions/counterparts.hpp"

namespace gpusweep {
namespace {

std::set<std::string> parameter_names(const manifest& plugin) {
  const std::vector<std::string> names = transformed(plugin.parameters, &parameter::name);
  return {names.begin(), names.end()};
}

bool can_say(const manifest& plugin, const std::string& name, const std::string& value) {
  try {
    return plugin.accepts(name) && !plugin.parse(name, value).empty();
  } catch (const input_error&) {
    return false;
  }
}

}  // namespace

std::size_t likeness_of(const experiment_info& earlier, const experiment_info& today) {
  if (earlier.plugin != today.plugin) return 0;
  std::set<std::string> marks;
  for (const kernel_file& each : today.files) marks.insert({each.path, each.digest});
  const auto files =
      static_cast<std::size_t>(std::ranges::count_if(earlier.files, [&](const kernel_file& each) {
        return marks.contains(each.path) || marks.contains(each.digest);
      }));
  return files > 0 || (earlier.files.empty() && today.files.empty()) ? 1 + files : 0;
}

bool has_given_cells(const experiment& earlier, const experiment& now, const experiment& today) {
  std::set<std::string> taken;
  for (const cell& each : today.cells) taken.insert(each.key);
  for (const cell& each : now.cells) taken.erase(each.key);
  return likeness_of(earlier.info, today.info) > 0 &&
         std::ranges::any_of(earlier.cells,
                             [&](const cell& each) { return taken.contains(each.key); });
}

experiment with_todays_metrics(experiment earlier, const experiment& today) {
  if (auto other = earlier.plugin->subject->with_metrics_of(*earlier.plugin, *today.plugin))
    earlier.plugin = std::move(other);
  return earlier;
}

twin_finder::twin_finder(const experiment& earlier, const experiment& today)
    : todays_plugin_(today.plugin.get()),
      plugin_(earlier.plugin.get()),
      has_same_parameters_(plugin_->name == today.plugin->name &&
                           parameter_names(*plugin_) == parameter_names(*today.plugin)) {
  for (const cell& each : earlier.cells) by_key_[each.key] = &each;
}

const cell* twin_finder::listed_twin_of(const cell& today) const {
  auto found = by_key_.find(today.key);
  if (found == by_key_.end()) {
    if (const std::optional<cell> made = made_twin_of(today)) found = by_key_.find(made->key);
  }
  return found != by_key_.end() ? found->second : nullptr;
}

std::optional<cell> twin_finder::made_twin_of(const cell& today) const {
  if (!has_same_parameters_) return std::nullopt;
  try {
    std::vector<setting_ptr> given;
    for (const auto& [name, value] : parse_settings(today.key)) {
      // A value from the matrix is another object than the default, even if it reads the same.
      const parameter& spec = plugin_->parameter_named(name);
      if (today.find(name) != todays_plugin_->parameter_named(name).default_value.get() ||
          spec.is_unset(*spec.default_value))
        given.push_back(spec.parse(value));
    }
    return make_cell(*plugin_, given);
  } catch (const input_error&) {
    return std::nullopt;
  }
}

std::vector<std::string> successors_of(const cell& earlier, const manifest& later,
                                       std::span<const cell> cells) {
  std::vector<setting_ptr> kept;
  std::vector<setting_ptr> lost;
  for (const setting_ptr& each : earlier.settings)
    (can_say(later, each->name, each->text) ? kept : lost).push_back(each);
  std::vector<std::string> keys;
  std::vector<std::string> namesakes;  // in which a renamed parameter has its old value
  for (const cell& one : cells) {
    const auto agrees = [&](const setting_ptr& each) {
      const setting* now = one.find(each->name);
      return now == nullptr || now->text == each->text;
    };
    const auto lives_on = [&](const setting_ptr& each) {
      return std::ranges::any_of(one.settings, [&](const setting_ptr& now) {
        return now->text == each->text && earlier.find(now->name) == nullptr;
      });
    };
    if (!std::ranges::all_of(kept, agrees)) continue;
    keys.push_back(one.key);
    if (std::ranges::all_of(lost, lives_on)) namesakes.push_back(one.key);
  }
  return namesakes.empty() ? keys : namesakes;
}

std::vector<std::string> replacements_of(const cell& earlier, const manifest& later,
                                         std::span<const cell> new_cells) {
  cell kept = earlier;
  std::erase_if(kept.settings, [&](const setting_ptr& each) {
    const auto has_it = [&](const cell& one) {
      const setting* now = one.find(each->name);
      return now != nullptr && now->text == each->text;
    };
    return !later.accepts(each->name) ||
           (later.parameter_named(each->name).role != parameter_role::size &&
            std::ranges::none_of(new_cells, has_it));
  });
  return successors_of(kept, later, new_cells);
}

}  // namespace gpusweep
