#pragma once

#include <string>
#include <vector>

#include "analysis/history/alerts.hpp"
#include "explain/explain.hpp"
#include "store/connection.hpp"

namespace gpusweep {

struct page_scope {
  int nights = 90;
  std::vector<std::string> targets;  // empty for all
  std::vector<std::string> experiments;
  std::string branch;  // whose line of history it shows; empty for the main line
};

// Empty if this build has the page.
std::string why_no_report_page();

// The whole HTML report. `alerts` are those that the database can't know.
std::string report_page(connection& db, const manifest_source& manifest_of, const page_scope& scope,
                        std::vector<alert> alerts);

}  // namespace gpusweep
