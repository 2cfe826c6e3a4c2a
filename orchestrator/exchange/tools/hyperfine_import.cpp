// hyperfine's --export-json: an experiment for each command, and a cell for each set of its
// parameters. Each timing is a process, and so a round.
#include <fmt/format.h>
#include <cctype>

#include "exchange/tools/tool_json.hpp"

namespace gpusweep {
namespace {

json parameters_of(const json& result) {
  return result.value("parameters", json::object());
}

// The command with {name} wherever a parameter's value stands as a whole number or word.
std::string pattern_of(const json& result) {
  std::string command = result.at("command");
  const json parameters = parameters_of(result);
  for (const auto& [name, given] : parameters.items()) {
    const std::string value = text_of(given);
    const auto continues = [&](std::size_t i) {
      const auto c = static_cast<unsigned char>(i < command.size() ? command[i] : ' ');
      return (is_digits(value) ? std::isdigit(c) : std::isalnum(c)) != 0;
    };
    for (std::size_t at = command.find(value); !value.empty() && at != std::string::npos;
         at = command.find(value, at + 1)) {
      if (continues(at - 1) || continues(at + value.size())) continue;
      command.replace(at, value.size(), fmt::format("{{{}}}", name));
      at += name.size() + 1;
    }
  }
  return command;
}

bool fits(std::string pattern, const json& result) {
  const json parameters = parameters_of(result);
  for (const auto& [name, value] : parameters.items())
    pattern = replace_all(pattern, fmt::format("{{{}}}", name), text_of(value));
  return result.at("command") == pattern;
}

// The file has the commands only with their values filled in, and a value may also occur by chance.
// So each result takes the commonest pattern that gives its command.
std::vector<std::string> patterns_by_use(const json& results) {
  std::map<std::string, int> uses;
  for_each_in(results, [&](const json& each) { ++uses[pattern_of(each)]; });
  std::vector<std::string> all = transformed(uses, [](const auto& each) { return each.first; });
  std::ranges::sort(all, {}, [&](const std::string& each) {
    return std::tuple(-uses[each], std::ranges::count(each, '{'), each);
  });
  return all;
}

void add_result(cell_record& to, const json& result) {
  const metric time = time_metric("time");
  for (const json& code : result.value("exit_codes", json::array())) {
    if (code == 0) continue;
    run_builder::fail(to, code.is_null() ? cell_status::crashed : cell_status::error,
                      code.is_null() ? "the command was killed by a signal"
                                     : "the command exited with status " + code.dump(),
                      time);
    return;
  }
  int round = 0;
  for (const double each : scaled_numbers(result.at("times"), 1e6))
    run_builder::add_sample(to, time, ++round, each);
}

void read_hyperfine(const import_input& input, const import_settings& settings) {
  const json& results = input.root->at("results");
  const std::vector<std::string> patterns = patterns_by_use(results);
  run_builder run(settings, "", sampling::rounds);
  for_each_in(results, [&](const json& each) {
    const auto pattern =
        std::ranges::find_if(patterns, [&](const std::string& one) { return fits(one, each); });
    add_result(run.new_cell(pattern != patterns.end() ? *pattern : text_of(each["command"]),
                            settings_in(parameters_of(each))),
               each);
  });
  settings.deliver(run.finish(settings.now));
}

}  // namespace

import_format hyperfine_format() {
  const auto recognises = [](const import_input& input) {
    return input.root->contains("/results/0/command"_json_pointer);
  };
  return {"hyperfine", "hyperfine", recognises, read_hyperfine};
}

}  // namespace gpusweep
