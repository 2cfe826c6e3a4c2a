#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "analysis/alerts.hpp"
#include "analysis/history_changes.hpp"
#include "explain/finding.hpp"

namespace gpusweep {

// A series' values in the report's nights, and the changes among them.
struct recent_series {
  std::vector<history_point> points;
  std::vector<history_change> changes;
};

// The JSON that the report's page shows. web/src/data.ts describes it.
class page_data {
 public:
  using history_source = std::function<recent_series(const cell_identity&, const metric&)>;

  page_data();
  ~page_data();

  // The run was loaded with everything.
  void add(const run_record& run, const experiment_info& experiment, const manifest& declared,
           const explanation& found, const history_source& history);

  // With the runs that searched for it.
  void add_winner(const winner& won, const std::vector<run_record>& runs);

  // The page with the data in it.
  [[nodiscard]] std::string fill(const std::string& page, std::vector<alert> alerts) const;

 private:
  struct parts;
  std::unique_ptr<parts> parts_;
};

}  // namespace gpusweep
