#pragma once

#include <functional>
#include <string>
#include <vector>

#include "analysis/history/history_changes.hpp"
#include "explain/explain.hpp"
#include "report/page_types.hpp"

namespace gpusweep {

// A series' values in the report's nights, and the changes among them.
struct recent_series {
  std::vector<history_point> points;
  std::vector<history_change> changes;
};

// Collects what the report's page shows.
class page_data {
 public:
  using history_source = std::function<recent_series(const cell_identity&, const metric&)>;

  // The run was loaded with everything.
  void add(const run_record& run, const experiment_info& experiment, const manifest& declared,
           const explanation& found, const history_source& history);

  // With the runs that searched for it, and their rounds.
  void add_winner(const winner& won, const std::vector<run_record>& runs,
                  const manifest_source& manifest_of);

  void add_finding(const finding_record& finding);

  // The page with the data in it.
  [[nodiscard]] std::string fill(const std::string& page, std::vector<alert> alerts);

 private:
  std::int64_t note(const run_info& run);
  page_result result_of(const result& measured, const recent_series& past,
                        std::map<std::int64_t, std::size_t>& columns);

  page_contents contents_;
  std::map<std::string, std::size_t> text_places_;
  std::size_t spans_shown_ = 0;
};

}  // namespace gpusweep
