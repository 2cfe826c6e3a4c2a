#pragma once

#include <string>
#include <vector>

#include "analysis/attention.hpp"
#include "store/connection.hpp"

namespace gpusweep {

struct page_scope {
  int nights = 90;
  std::vector<std::string> targets;  // empty for all
  std::vector<std::string> experiments;
};

// A build without npm has no page.
bool has_report_page();

// The whole HTML report. `concerns` are those that the database can't know.
std::string report_page(connection& db, const page_scope& scope, std::vector<concern> concerns);

}  // namespace gpusweep
