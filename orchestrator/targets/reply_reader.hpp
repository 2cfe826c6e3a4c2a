#pragma once

#include <string>

#include "model/manifest.hpp"
#include "model/results/round_outcome.hpp"

namespace gpusweep {

// Builds a round's outcome from the lines that a worker sends, and trusts none of them.
class reply_reader {
 public:
  static constexpr std::size_t most_bytes = std::size_t{256} << 20U;

  explicit reply_reader(const manifest& plugin, bool is_pass = false)
      : plugin_(&plugin), is_pass_(is_pass) {}

  // True when the reply is complete. A line that breaks the protocol completes it as an `error`.
  bool take(const std::string& line);

  round_outcome& outcome() { return outcome_; }
  [[nodiscard]] const std::string& manifest_text() const { return manifest_text_; }
  [[nodiscard]] bool is_compiling() const { return is_compiling_; }

  // Whether the outcome is an `error` only because of a fault of the machine.
  [[nodiscard]] bool is_machine_fault() const { return is_machine_fault_; }
  void blame_machine() { is_machine_fault_ = true; }

 private:
  void add_part(const std::string& name);
  bool take_message(const std::vector<std::string>& fields);

  const manifest* plugin_;
  bool is_pass_;
  bool is_compiling_ = false;
  bool is_machine_fault_ = false;
  round_outcome outcome_;
  std::string manifest_text_;
  std::size_t bytes_ = 0;
};

}  // namespace gpusweep
