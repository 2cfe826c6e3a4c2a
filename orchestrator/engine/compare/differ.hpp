#pragma once

#include "engine/workspace.hpp"
#include "exchange/importer.hpp"
#include "report/commands/diff_report.hpp"

namespace gpusweep {

// The job of `diff`. A name is a stored run, or a file that `import` reads.
class differ {
 public:
  // `margin` replaces the experiments' own.
  differ(workspace& here, std::optional<double> margin, import_settings for_files)
      : here_(&here), margin_(margin), for_files_(std::move(for_files)) {}

  // A file may hold several targets. Those that both sides have are compared.
  void two_runs(const std::string& name_a, const std::string& name_b);

  // Compares the cells that have `a` with those that have `b`, both of the form key=value.
  void two_values(const std::string& name, const std::string& a, const std::string& b);

  [[nodiscard]] const std::vector<diff_section>& sections() const { return sections_; }
  [[nodiscard]] bool has_finding() const { return found_; }

  // The targets on which not one cell could be judged.
  [[nodiscard]] std::vector<std::string> targets_not_compared() const;

 private:
  std::vector<run_record> runs_named(const std::string& name);
  void add_section(const run_record& a, const run_record& b);

  workspace* here_;
  std::optional<double> margin_;
  import_settings for_files_;
  std::optional<connection> db_;
  std::vector<diff_section> sections_;
  bool found_ = false;
};

}  // namespace gpusweep
