#pragma once

#include <optional>
#include <ostream>
#include <span>
#include <string>

#include "model/results/history.hpp"
#include "report/row_stream.hpp"

namespace gpusweep {

// Takes one series at a time, since all of a database's histories needn't fit in memory.
class history_report {
 public:
  history_report(std::ostream& out, bool only_changes, format style);

  void add(const series_history& history);
  void finish();

 private:
  void add_changes(const series_history& history);
  void add_overview(const series_history& history);

  std::ostream* out_;
  bool only_changes_;
  format style_;
  std::optional<row_stream> stream_;  // for programs
  table overview_{{"experiment", "target", "cell", "metric", "runs", "history", "last"}, {}};
  table changes_{{"experiment", "target", "cell", "metric", "before", "after", "change", "run",
                  "label", "started (UTC)", "commit", "cause"},
                 {}};
};

}  // namespace gpusweep
