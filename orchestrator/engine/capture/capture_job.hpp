#pragma once

#include "engine/capture/launch_choice.hpp"
#include "engine/diagnose/program_diagnosis.hpp"

namespace gpusweep {

struct capture_settings {
  std::filesystem::path folder;
  std::filesystem::path program;  // near which its build may lie
  std::string pattern;
  std::optional<std::int64_t> launch;
  std::optional<std::chrono::nanoseconds> duration;
  std::function<void(const std::string&)> notify;
};

// What became of one chosen launch.
struct capture_row {
  enum class outcome : std::uint8_t { verified, unverified, failed };

  std::string kernel;  // its experiment's name
  double share;
  chosen_launch chosen;
  outcome status = outcome::failed;
  std::optional<std::int64_t>
      number{};                       // NOLINT(readability-redundant-member-init): may be left out
  std::optional<double> replay_us{};  // NOLINT(readability-redundant-member-init): likewise
  std::uint64_t bytes = 0;
  std::string source{};  // NOLINT(readability-redundant-member-init): likewise
  std::string note{};    // NOLINT(readability-redundant-member-init): likewise
};

// Executes the program twice: to see its launches, and to take the chosen ones. A kernel gets a
// capture and an experiment if a replay gives the program's outputs. An experiment's file that is
// there already stays as it is.
std::vector<capture_row> capture_program(const diagnosed_program& program, const target& where,
                                         const plugin_catalog& plugins,
                                         const capture_settings& settings);

}  // namespace gpusweep
