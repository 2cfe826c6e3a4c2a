#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "engine/workspace.hpp"
#include "report/format.hpp"
#include "report/progress_bar.hpp"

namespace gpusweep {

// The `rest` is all that follows "--", whatever it looks like.
enum class arity : std::uint8_t { flag, one, required, two, many, rest };

// Names are "--label", "-o,--output" or, for a positional argument, "PATH".
struct option {
  std::string names;
  arity takes;
  std::string value_name;
  std::string help;
};

// What the user gave, by the last of each option's names.
class arguments {
 public:
  std::vector<std::string>& slot(const std::string& name) { return values_[name]; }

  [[nodiscard]] const std::vector<std::string>& all(const std::string& name) const {
    return values_.at(name);
  }
  [[nodiscard]] bool has(const std::string& name) const { return !all(name).empty(); }

  // Empty if it wasn't given.
  [[nodiscard]] std::string one(const std::string& name) const {
    return has(name) ? all(name).back() : "";
  }

  [[nodiscard]] std::optional<std::int64_t> integer(const std::string& name, std::int64_t least,
                                                    std::int64_t most) const;

  // What --format asks for.
  [[nodiscard]] format style(format otherwise = format::table) const;

  // Parses the value, and adds the option's name to an input_error.
  template <class Parse>
  [[nodiscard]] auto parsed(const std::string& name, Parse parse) const {
    try {
      return has(name) ? std::optional(parse(one(name))) : std::nullopt;
    } catch (const input_error& error) {
      throw input_error(name + ": " + error.what());
    }
  }

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

// Commands describe themselves with this, so that only main.cpp pays for compiling CLI11.
struct command {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;
  std::vector<option> options;
  std::function<exit_status(workspace&, const arguments&)> run;
};

command init_command();
command plan_command();
command run_command();
command tune_command();
command runs_command();
command show_command();
command diff_command();
command bisect_command();
command compare_command();
command history_command();
command findings_command();
command accept_command();
command explain_command();
command diagnose_command();
command capture_command();
command timeline_command();
command launch_command();
command report_command();
command sql_command();
command import_command();
command export_command();
command prune_command();
command remove_command();
command nightly_command();
command schedule_command();
command targets_command();
command deploy_command();
command plugins_command();

}  // namespace gpusweep
