#pragma once

#include <nlohmann/json.hpp>

#include "exchange/formats.hpp"
#include "exchange/run_builder.hpp"

namespace gpusweep {

// What the readers of other tools' JSON share.

using nlohmann::json;

inline std::string text_of(const json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

// A cell's parameters, from an object of names and values.
inline std::vector<setting_ptr> settings_in(const json& object) {
  std::vector<setting_ptr> given;
  for (const auto& [name, value] : object.items())
    given.push_back(untyped_setting(name, text_of(value)));
  return given;
}

inline std::vector<double> scaled_numbers(const json& list, double factor) {
  return transformed(list.get_ref<const json::array_t&>(),
                     [&](const json& each) { return each.get<double>() * factor; });
}

// An object's plain values become the run's facts, less the ones named.
inline void add_facts(run_builder& run, const json& object,
                      std::initializer_list<std::string_view> less = {}) {
  for (const auto& [key, value] : object.items()) {
    if (value.is_primitive() && !value.is_null() && std::ranges::count(less, key) == 0)
      run.record().environment[key] = text_of(value);
  }
}

}  // namespace gpusweep
