#include "experiment/subjects/kernel/kernel_parameters.hpp"

#include <fmt/format.h>

#include "experiment/manifest_file.hpp"
#include "kernel_spec/captured_stage.hpp"
#include "protocol/worker.hpp"

namespace gpusweep {
namespace {

void require_free_name(const yaml::node& key) {
  static const name_set taken{"kernel", "grid",    "blocks",      "threads",    "shared_bytes",
                              "memory", "streams", "stream_kind", "priorities", "sm_count"};
  const std::string& name = key.scalar("a parameter's name");
  if (!is_plain(name, "_") || is_digits(name.substr(0, 1))) {
    key.fail(
        json_quote(name) +
        " is no valid name; use letters, digits and underscores, and give values in the matrix");
  }
  if (taken.contains(name) || fold(name) == "include" || fold(name) == "exclude") {
    key.fail(fmt::format("{} already has a meaning for every kernel; choose another name", name));
  }
}

bool is_unset(const parameter& spec) {
  return spec.default_value->text == protocol::unset_define;
}

void drop_word(std::vector<std::string>& words, const std::string& name) {
  std::erase_if(words, [&](const std::string& word) { return fold(word) == fold(name); });
}

// A built-in kernel's parameter isn't the namesake's, and only these three depend on the entry.
void adapt_to_kernel(parameter& spec, const manifest& plugin, const std::string& kernel,
                     const name_set& used) {
  if (spec.names_kernel) {
    drop_word(spec.words, kernel);
    spec.words.push_back(kernel);
    if (fold(spec.default_value->text) == fold(kernel)) spec.default_value = spec.parse(kernel);
  }
  for (condition& each : spec.applies_when) {
    if (plugin.parameter_named(each.parameter).names_kernel) drop_word(each.values, kernel);
  }
  if ((spec.name != "elements" && spec.name != "blocks" && spec.name != "threads") ||
      used.contains(spec.name))
    return;
  if (spec.applies_when.empty()) spec.applies_when.push_back({"kernel", {}, true});
  spec.applies_when.front().values.push_back(kernel);
}

// The plugin still gets the parameter, always with its default. So conditions on it are settled.
void shadow(manifest& plugin, const std::string& name, own_kernels& known) {
  const auto found = std::ranges::find(plugin.parameters, name, &parameter::name);
  if (found == plugin.parameters.end()) return;
  const setting_ptr fixed = known.shadowed_defaults.emplace_back(found->default_value);
  plugin.parameters.erase(found);
  for (parameter& other : plugin.parameters) {
    for (condition& each : other.applies_when) {
      if (each.parameter != name) continue;
      each = {"kernel", {}, (std::ranges::count(each.values, fixed->text) > 0) != each.negated};
    }
  }
}

parameter parameter_for_launches() {
  parameter spec;
  spec.name = sdk::launch_parameter;
  spec.is_own = true;
  spec.role = parameter_role::size;
  spec.default_value = spec.parse("1");
  return spec;
}

}  // namespace

void kernel_parameters::add(const yaml::node& key, const yaml::node_ptr& value, bool is_define) {
  require_free_name(key);
  parameter spec;
  spec.name = key.text;
  spec.is_own = true;
  if (value && value->type == yaml::kind::mapping) {
    spec = read_parameter(key, *value);
    spec.is_own = true;
  } else if (value && value->type != yaml::kind::null) {
    spec.default_value = value->read(spec.name + ", whose other values go in the matrix,",
                                     [&](const std::string& text) { return spec.parse(text); });
  } else {
    spec.default_value = spec.parse(protocol::unset_define);
  }
  spec.is_define = is_define;

  const auto earlier = std::ranges::find(all_, spec.name, &parameter::name);
  if (earlier == all_.end()) {
    all_.push_back(std::move(spec));
  } else if (is_unset(*earlier)) {
    *earlier = std::move(spec);
  } else if (!is_unset(spec) && (spec.default_value->text != earlier->default_value->text ||
                                 spec.type != earlier->type)) {
    key.fail(fmt::format(
        "another kernel declares {} differently, with the default {}; kernels share a parameter",
        spec.name, earlier->default_value->text));
  }
}

name_set kernel_parameters::declare(const yaml::fields& entry) {
  name_set names;
  if (entry.find("capture") != nullptr) {
    names.insert(sdk::launch_parameter);
    if (!has(sdk::launch_parameter)) all_.push_back(parameter_for_launches());
    has_capture_ = true;
  }
  for (const std::string key : {"parameters", "defines"}) {
    for (const yaml::node* item : entry.list(key)) {
      if (item->type != yaml::kind::mapping) {
        add(*item, nullptr, key == "defines");
        names.insert(item->text);
      }
      for (const yaml::entry& each : item->entries) {
        add(*each.key, each.value, key == "defines");
        names.insert(each.key->text);
      }
    }
  }
  return names;
}

bool kernel_parameters::has(const std::string& name) const {
  return std::ranges::count(all_, name, &parameter::name) > 0;
}

std::vector<std::string> kernel_parameters::names() const {
  return transformed(all_, &parameter::name);
}

manifest kernel_parameters::extend(const manifest& plugin,
                                   const std::map<std::string, name_set>& kernels,
                                   own_kernels known) const {
  manifest extended = plugin;
  for (const auto& [kernel, used] : kernels) {
    for (parameter& spec : extended.parameters) adapt_to_kernel(spec, plugin, kernel, used);
  }
  for (parameter& spec : extended.parameters) {
    if (has_capture_ && spec.name == "threads") spec.default_value = spec.parse("auto");
  }
  for (parameter spec : all_) {
    shadow(extended, spec.name, known);
    condition users{"kernel", {}, false, true};
    for (const auto& [kernel, used] : kernels) {
      if (used.contains(spec.name)) users.values.push_back(kernel);
    }
    spec.applies_when = {users};
    extended.parameters.push_back(std::move(spec));
  }
  extended.subject = std::make_shared<const own_kernels>(std::move(known));
  return extended;
}

}  // namespace gpusweep
