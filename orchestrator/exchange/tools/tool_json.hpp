#pragma once

#include <nlohmann/json.hpp>

#include "exchange/formats.hpp"
#include "exchange/json/json_fault.hpp"
#include "exchange/run_builder.hpp"

namespace gpusweep {

// What the readers of other tools' JSON share.

using nlohmann::json;

inline std::string text_of(const json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

// These three give an error the place of the value that it is about.

template <class Visit>
void for_each_in(const json& list, const Visit& visit) {
  if (!list.is_structured() && !list.is_null()) throw json_fault("this must be a list", list);
  for (const json& each : list) read_at(each, visit);
}

inline double number_in(const json& value) {
  if (!value.is_number()) throw json_fault("this is not a number", value);
  return value.get<double>();
}

inline std::string date_in(const json& value, const import_settings& settings) {
  return read_at(value,
                 [&](const json& date) { return parse_date(text_of(date), settings.dates); });
}

// Outside a repository, tools give a word such as "unknown".
inline bool is_commit_id(const std::string& text) {
  return !text.empty() && text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

// A cell's parameters, from an object of names and values.
inline std::vector<setting_ptr> settings_in(const json& object) {
  std::vector<setting_ptr> given;
  for (const auto& [name, value] : object.items())
    given.push_back(untyped_setting(name, text_of(value)));
  return given;
}

inline std::vector<double> scaled_numbers(const json& list, double factor) {
  std::vector<double> numbers;
  for_each_in(list, [&](const json& each) { numbers.push_back(number_in(each) * factor); });
  return numbers;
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
