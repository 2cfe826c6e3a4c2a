#include "analysis/night.hpp"

#include <algorithm>

namespace gpusweep {

bool night::has_findings() const {
  return std::ranges::any_of(runs, [](const judged_run& each) {
    return each.run.has_findings() ||
           std::ranges::any_of(each.run.changes, [](const change_record& change) {
             return is_finding(change.verdict);
           });
  });
}

bool night::has_news() const {
  return !troubles.empty() || std::ranges::any_of(runs, [](const judged_run& each) {
    return std::ranges::any_of(each.run.changes, is_news, &change_record::verdict);
  });
}

}  // namespace gpusweep
