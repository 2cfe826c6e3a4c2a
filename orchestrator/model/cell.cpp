#include "model/cell.hpp"

#include <iomanip>
#include <sstream>

namespace gpusweep {
namespace {

// Quotes what would otherwise make a key ambiguous.
void append_word(std::string& out, const std::string& word) {
  const auto special = [](char c) {
    return c == ' ' || c == '\t' || c == '\n' || c == '=' || c == '"';
  };
  if (!word.empty() && std::ranges::none_of(word, special)) {
    out += word;
    return;
  }
  std::ostringstream stream;
  stream << std::quoted(word);
  out += stream.str();
}

// Removes a word and the character that ends it from the front of `text`.
std::string take_word(std::string_view& text, char end) {
  std::string word;
  std::size_t next = 1;
  if (text.starts_with('"')) {
    for (; next < text.size() && text[next] != '"'; ++next) {
      if (text[next] == '\\' && next + 1 < text.size()) ++next;
      word += text[next];
    }
    ++next;
  } else {
    word = text.substr(0, text.find(end));
    next = word.size();
  }
  text.remove_prefix(std::min(next + 1, text.size()));
  return word;
}

std::string key_of(std::vector<const setting*> settings) {
  std::ranges::sort(settings, {}, &setting::name);
  std::string key;
  for (const setting* each : settings) {
    if (!key.empty()) key += ' ';
    append_word(key, each->name);
    key += '=';
    append_word(key, each->text);
  }
  return key.empty() ? "default" : key;
}

bool is_met(const condition& wanted, const setting* actual) {
  return actual != nullptr &&
         (std::ranges::count(wanted.values, actual->text) > 0) != wanted.negated;
}

bool applies(const manifest& plugin, const parameter& spec, const cell& so_far) {
  return std::ranges::all_of(spec.applies_when, [&](const condition& each) {
    const auto meets_it = [&](const parameter& other) {
      return other.names_kernel && is_met(each, so_far.find(other.name));
    };
    return is_met(each, so_far.find(each.parameter)) ||
           (each.of_any_kernel && std::ranges::any_of(plugin.parameters, meets_it));
  });
}

}  // namespace

const setting* cell::find(std::string_view name) const {
  for (const setting_ptr& each : settings) {
    if (each->name == name) return each.get();
  }
  return nullptr;
}

std::string cell::params_json() const {
  std::string json = "{";
  json.reserve(24 * settings.size());
  for (const setting_ptr& each : settings) {
    if (json.size() > 1) json += ',';
    append_json_string(json, each->name);
    (json += ':') += each->json;
  }
  json += '}';
  return json;
}

std::string cell::settings_text() const {
  return key_of(transformed(settings, [](const setting_ptr& each) { return each.get(); }));
}

cell make_cell(const manifest& plugin, std::span<const setting_ptr> given) {
  cell result;
  result.settings.reserve(plugin.parameters.size());
  std::vector<const setting*> changed;
  for (const parameter& spec : plugin.parameters) {
    if (!applies(plugin, spec, result)) continue;
    const setting_ptr* chosen = &spec.default_value;
    for (const setting_ptr& each : given) {
      if (each->name == spec.name) chosen = &each;
    }
    result.settings.push_back(*chosen);
    if (spec.is_in_key(**chosen)) changed.push_back(chosen->get());
  }
  for (const setting_ptr& each : given) {
    if (plugin.find_parameter(each->name) != nullptr) continue;
    result.settings.push_back(each);
    changed.push_back(each.get());
  }
  result.key = key_of(std::move(changed));
  return result;
}

std::vector<std::pair<std::string, cell>> further_kernels(const manifest& plugin,
                                                          const cell& which) {
  std::vector<std::pair<std::string, cell>> all;
  for (const parameter& spec : plugin.parameters) {
    const setting* chosen = spec.names_kernel && !spec.is_axis ? which.find(spec.name) : nullptr;
    if (chosen == nullptr) continue;
    std::vector<setting_ptr> given{plugin.parameter_named("kernel").parse(chosen->text)};
    for (const setting_ptr& each : which.settings) {
      if (plugin.parameter_named(each->name).is_own) {
        given.push_back(each);
      } else if (each->name.starts_with(spec.name + '_')) {
        const parameter* axis = plugin.find_parameter(each->name.substr(spec.name.size() + 1));
        if (axis != nullptr && axis->is_axis) given.push_back(axis->parse(each->text));
      }
    }
    all.emplace_back(spec.name, make_cell(plugin, given));
  }
  return all;
}

bool has_one_stream(const manifest& plugin, const cell& which) {
  const setting* streams = which.find("streams");
  return streams != nullptr && plugin.parameter_named("streams").is_axis &&
         (streams->text == "1" || streams->text == "default") &&
         !plugin.subject->abilities_of(which).makes_streams;
}

std::vector<cell> with_further_kernels(const manifest& plugin, std::vector<cell> cells) {
  for (std::size_t i = 0, count = cells.size(); i < count; ++i) {
    for (auto& [name, further] : further_kernels(plugin, cells[i]))
      cells.push_back(std::move(further));
  }
  return cells;
}

value_map parse_settings(std::string_view text) {
  value_map values;
  if (text == "default") return values;
  while (!text.empty()) {
    std::string name = take_word(text, '=');
    values[std::move(name)] = take_word(text, ' ');
  }
  return values;
}

cell parse_cell(const manifest& plugin, std::string_view text) {
  std::vector<setting_ptr> given;
  for (const auto& [name, value] : parse_settings(text))
    given.push_back(plugin.parameter_named(name).parse(value));
  return make_cell(plugin, given);
}

}  // namespace gpusweep
