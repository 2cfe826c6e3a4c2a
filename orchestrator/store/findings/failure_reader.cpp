#include <algorithm>
#include <set>

#include "analysis/findings/origins.hpp"
#include "store/findings/watched_history.hpp"
#include "store/reading/history_reader.hpp"
#include "store/reading/run_reader.hpp"

namespace gpusweep {
namespace {

// What is known of one cell or claim, by the place of each run.
struct failure_past {
  std::map<std::size_t, std::string> notes;  // where it failed
  std::set<std::size_t> repairs;             // where `nightly` has said so
  std::map<std::size_t, const acceptance_record*> acceptances;
};

class failure_reader {
 public:
  failure_reader(connection& db, const watched_history& watched) : db_(&db), watched_(&watched) {
    const std::map<std::int64_t, std::size_t> places = places_of(watched);
    for (const auto& [run, each] : watched.failures) {
      if (places.contains(run)) pasts_[{each.cell, each.metric}].notes[places.at(run)] = each.note;
    }
    for (const auto& [run, each] : watched.changes) {
      if (places.contains(run)) take(each, places.at(run));
    }
    for (const auto& [run, each] : watched.acceptances) {
      if (places.contains(run))
        pasts_[{each.cell, each.metric}].acceptances[places.at(run)] = &each;
    }
  }

  std::vector<symptom> read() {
    std::vector<symptom> all;
    for (const auto& [name, past] : pasts_) {
      for (auto next = past.notes.begin(); next != past.notes.end();) {
        const std::size_t end = end_of(name, past, next->first);
        all.push_back(symptom_of(name, past, next->first, end));
        next = past.notes.lower_bound(end);
      }
    }
    return all;
  }

 private:
  using failure_name = std::pair<std::string, std::string>;  // a cell, and a claim or nothing

  // A failure that didn't come again when it was repeated is none. A claim may fail only in the
  // repeat.
  void take(const change_record& change, std::size_t place) {
    failure_past& past = pasts_[{change.cell, change.metric}];
    if (change.verdict == change_verdict::broken) past.notes.try_emplace(place, change.note);
    if (change.verdict == change_verdict::unconfirmed) past.notes.erase(place);
    if (change.verdict == change_verdict::fixed) past.repairs.insert(place);
    if (change.verdict == change_verdict::removed) removals_.emplace(change.cell, place);
  }

  // The cell's status in that run, or nothing if the run lacks it.
  [[nodiscard]] std::string status_in(const run_info& run, const std::string& cell) const {
    std::string status;
    db_->each(
        "SELECT a.status FROM _cell c CROSS JOIN _attempt a ON a.run = ? AND a.cell = c.id "
        "WHERE c.experiment = ? AND c.key = ?",
        {run.id, watched_->experiment, cell}, [&](sql_row& row) { status = row.text(); });
    return status;
  }

  // Also where the file no longer makes the claim.
  [[nodiscard]] bool holds_in(const run_info& run, const failure_name& name) const {
    return !db_->integer(
        "SELECT 1 FROM _claim WHERE run = ? AND experiment = ? AND cell = ? "
        "AND 'claim: ' || claim = ? AND verdict != 'holds'",
        {run.id, watched_->experiment, name.first, name.second});
  }

  // The place of the first later run in which it works or is no longer asked for, or else the end.
  [[nodiscard]] std::size_t end_of(const failure_name& name, const failure_past& past,
                                   std::size_t begin) const {
    const std::vector<run_info>& runs = watched_->runs;
    std::size_t last_seen = begin;
    for (std::size_t i = begin + 1; i < runs.size(); ++i) {
      if (past.repairs.contains(i) || removals_.contains({name.first, i})) return i;
      const std::string status = past.notes.contains(i) ? "failed" : status_in(runs[i], name.first);
      if (status == "ok" && (name.second.empty() || holds_in(runs[i], name))) return i;
      if (!status.empty()) last_seen = i;
    }
    // A run of our own has the whole matrix, unless Slurm's jobs share it. Those have one seed.
    const auto lacks_it = [&](const run_info& run) {
      return run.source == run_source::measured && run.seed != runs[last_seen].seed;
    };
    const auto later = runs.begin() + static_cast<std::ptrdiff_t>(last_seen);
    return static_cast<std::size_t>(std::find_if(later, runs.end(), lacks_it) - runs.begin());
  }

  [[nodiscard]] symptom symptom_of(const failure_name& name, const failure_past& past,
                                   std::size_t begin, std::size_t end) const {
    const std::vector<run_info>& runs = watched_->runs;
    symptom made;
    made.kind = name.second.empty() ? finding_kind::failed_cell : finding_kind::failed_claim;
    made.experiment = watched_->experiment;
    std::tie(made.cell, made.metric) = name;
    made.note = std::prev(past.notes.lower_bound(end))->second;
    begin_with(made, runs[begin], begin > 0 ? &runs[begin - 1] : nullptr);
    if (end < runs.size()) {
      made.fixed = {runs[end].started_at, runs[end].git_commit};
    } else if (const auto id = night_that_retired(*db_, made.experiment, runs.back())) {
      const run_info night = load_run_info(*db_, *id);
      made.fixed = {night.started_at, night.git_commit};
    }
    const auto accepted = past.acceptances.lower_bound(begin);
    if (accepted != past.acceptances.end() && accepted->first < end) {
      made.why = accepted->second->why;
      made.accepted_at = accepted->second->accepted_at;
    }
    return made;
  }

  connection* db_;
  const watched_history* watched_;
  std::map<failure_name, failure_past> pasts_;
  std::set<std::pair<std::string, std::size_t>> removals_;
};

}  // namespace

std::vector<symptom> read_failures(connection& db, const watched_history& watched) {
  return failure_reader(db, watched).read();
}

}  // namespace gpusweep
