#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/subject_spec.hpp"
#include "model/text_template.hpp"
#include "program_spec/program_job.hpp"

namespace gpusweep {

// What travels to a target. Paths are relative to the experiment's file, and may start with "..".
struct program_files {
  std::vector<kernel_file> files;  // sorted by path
  std::set<std::string> executables;
  std::map<std::string, sdk::program_job::file_role> ignored;  // by git
  std::set<std::string> directories;
  std::string start_directory;  // the experiment's own, from the lowest one that holds them all
};

// The subject of a file with `command:`.
struct own_program : subject_spec {
  struct command {
    std::vector<text_template> arguments;
    std::vector<std::pair<std::string, text_template>> variables;
  };

  struct printed_metric {
    std::string name;
    std::string pattern;
    std::string unit;  // of a figure that is printed without one; empty if none is declared
    bool finds_parts;  // in a table, where the pattern names none
  };

  std::string identity;  // differs between experiments, which never share a private copy
  program_files carried;
  std::string own_directory;  // on the target, for a program that runs there and not in a copy
  command build;
  command run;
  std::vector<printed_metric> metrics;
  std::optional<text_template> results;

  [[nodiscard]] inputs inputs_of(const cell& which) const override;
  [[nodiscard]] std::string lack_of_inputs() const override;
  [[nodiscard]] std::set<std::string> directories() const override { return carried.directories; }
  [[nodiscard]] std::vector<std::string> words_of(const cell& which) const override;
  [[nodiscard]] std::set<std::string> features(std::span<const cell> cells) const override;
  [[nodiscard]] std::span<const kernel_file> files_of(const cell& /*which*/) const override {
    return carried.files;
  }
  [[nodiscard]] std::map<std::string, std::string> options_of(const cell& which) const override;
  [[nodiscard]] build_kind builds() const override;
  [[nodiscard]] std::string build_name(const cell& which) const override;
  [[nodiscard]] abilities abilities_of(const cell& /*which*/) const override {
    return {.is_users_code = true};
  }
  [[nodiscard]] std::string lack_of_pass(std::string_view name) const override;
  [[nodiscard]] bool is_process() const override { return true; }
  [[nodiscard]] bool has_open_metrics() const override { return results.has_value(); }
  void read_figures(const manifest& plugin, const cell& which, bool is_timed,
                    round_outcome& outcome, names_seen& earlier) const override;
  [[nodiscard]] manifest_ptr with_metrics_of(const manifest& own,
                                             const manifest& later) const override;
};

}  // namespace gpusweep
