#include "exchange/round_joiner.hpp"

#include "analysis/run_union.hpp"
#include "base/uuid.hpp"

namespace gpusweep {
namespace {

// Gives the last round's new number.
int renumber(run_record& run, int after) {
  int last = after;
  for (cell_record& cell : run.cells) {
    for (result& each : cell.results) {
      for (int number = after; round_record & round : each.rounds)
        last = std::max(last, round.round = ++number);
    }
  }
  return last;
}

// A cell that failed in any file has no figure, as one that fails in any round has none.
void add_failures(run_record& to, const run_record& from) {
  const cell_index others(&from);
  for (cell_record& own : to.cells) {
    const cell_record* other = others.find_cell(own.identity);
    if (other != nullptr && is_failure(other->status)) own = *other;
  }
}

}  // namespace

void round_joiner::add(run_record run) {
  if (run.info.source == run_source::measured)
    throw input_error("--as-rounds is for other tools' files, and gpusweep measured this run");
  if (!uuids_.insert(run.info.uuid).second) {
    warn_("two of the files hold the same figures, which count as one round");
    return;
  }
  std::vector<run_record>& runs = by_target_[run.info.target];
  const std::string difference =
      runs.empty() ? "" : machine_difference(runs.front().environment, run.environment);
  if (!difference.empty())
    throw input_error("--as-rounds takes the files of one machine, but " + difference);
  runs.push_back(std::move(run));
}

std::vector<run_record> round_joiner::finish() {
  std::vector<run_record> all;
  for (auto& [target, runs] : by_target_) {
    std::set<std::string> uuids;
    int last = 0;
    for (run_record& each : runs) {
      uuids.insert(each.info.uuid);
      last = renumber(each, last);
    }
    run_record& joined = all.emplace_back(runs.front());
    for (const run_record& each : std::span(runs).subspan(1)) {
      unite(joined, each, false);
      joined.info.started_at = std::min(joined.info.started_at, each.info.started_at);
    }
    for (const run_record& each : runs) add_failures(joined, each);
    if (runs.size() > 1) joined.info.uuid = uuid_of(join({uuids.begin(), uuids.end()}, " "));
  }
  return all;
}

}  // namespace gpusweep
