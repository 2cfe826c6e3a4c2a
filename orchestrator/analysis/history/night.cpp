#include "analysis/history/night.hpp"

namespace gpusweep {

exit_status night::status() const {
  if (had_bad_input) return exit_status::bad_input;
  if (!troubles.empty()) return exit_status::environment;
  return has_findings() ? exit_status::finding : exit_status::ok;
}

bool night::has_findings() const {
  if (std::ranges::any_of(gaps, &gap::is_whole)) return true;
  for (const run_record& each : undelivered) {
    if (std::ranges::any_of(each.changes, raises_alarm, &change_record::verdict)) return true;
  }
  return std::ranges::any_of(runs, [](const judged_run& each) {
    return each.run.has_findings() ||
           std::ranges::any_of(each.run.changes, [](const change_record& change) {
             return raises_alarm(change.verdict);
           });
  });
}

bool night::has_news() const {
  return !troubles.empty() || std::ranges::any_of(gaps, &gap::is_whole) || !undelivered.empty() ||
         std::ranges::any_of(runs, [](const judged_run& each) {
           return std::ranges::any_of(each.run.changes, is_news, &change_record::verdict);
         });
}

}  // namespace gpusweep
