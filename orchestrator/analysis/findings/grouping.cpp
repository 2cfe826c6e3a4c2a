#include "analysis/findings/grouping.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <map>
#include <set>

#include "analysis/findings/origins.hpp"
#include "base/sort_by.hpp"
#include "base/transformed.hpp"
#include "base/utc.hpp"

namespace gpusweep {
namespace {

using symptom_list = std::vector<symptom>;

// The key that names its cause. Empty if that isn't known.
std::string cause_key(const symptom& of) {
  if (!of.behind.first_bad_commit.empty()) return origin_of_commit(of.behind.first_bad_commit);
  return of.behind.cause == change_cause::machine ? "machine in " + of.origins.front() : "";
}

// Symptoms with a known cause come first. Any other joins the one change that shares its origin.
class grouper {
 public:
  void add(symptom each) {
    const std::size_t group = group_for(each);
    if (group == groups_.size()) groups_.emplace_back();
    if (each.kind == finding_kind::regression)
      slowed_[{each.origins.front(), each.experiment, each.cell}] = group;
    groups_[group].push_back(std::move(each));
  }

  std::vector<symptom_list> take() { return std::move(groups_); }

 private:
  // Each kind has findings of its own, and so has each side branch.
  using key = std::tuple<finding_kind, std::string, std::string>;

  static key key_of(const symptom& each, const std::string& origin) {
    return {each.kind, each.side_branch, origin};
  }

  std::size_t group_for(const symptom& each) {
    const auto slowed = slowed_.find({each.origins.front(), each.experiment, each.cell});
    if (each.kind == finding_kind::failed_claim && slowed != slowed_.end()) return slowed->second;
    const std::string cause = cause_key(each);
    const std::size_t group =
        cause.empty() ? group_by_origin(each)
                      : by_cause_.try_emplace(key_of(each, cause), groups_.size()).first->second;
    const bool is_of_machine = each.behind.cause == change_cause::machine;
    for (std::size_t i = 0; i < (is_of_machine ? 1 : likeliest_origins(each)); ++i) {
      const key own = key_of(each, each.origins[i]);
      if (cause.empty()) {
        unexplained_.try_emplace(own, group);
      } else {
        explained_[own].insert(group);
      }
    }
    if (!cause.empty()) explained_[key_of(each, cause)].insert(group);
    return group;
  }

  [[nodiscard]] std::size_t group_by_origin(const symptom& each) const {
    const auto may_explain = [&](std::size_t group) {
      const symptom& first = groups_[group].front();
      return each.behind.cause != change_cause::code ||
             (first.behind.cause != change_cause::machine &&
              (first.run != each.run || first.why == each.why));
    };
    // A change point that only may have begun there takes no cause from another figure.
    const std::size_t sure =
        each.behind.evidence.empty() ? likeliest_origins(each) : each.origins.size();
    for (std::size_t i = 0; i < each.origins.size(); ++i) {
      const std::string& origin = each.origins[i];
      const auto causes = explained_.find(key_of(each, origin));
      if (i < sure && causes != explained_.end() && causes->second.size() == 1 &&
          may_explain(*causes->second.begin()))
        return *causes->second.begin();
      const auto other = unexplained_.find(key_of(each, origin));
      if (other != unexplained_.end() && may_explain(other->second)) return other->second;
    }
    return groups_.size();
  }

  std::vector<symptom_list> groups_;
  std::map<key, std::size_t> by_cause_;
  std::map<key, std::set<std::size_t>> explained_;  // the groups with a cause, by their origins
  std::map<key, std::size_t> unexplained_;
  std::map<std::array<std::string, 3>, std::size_t> slowed_;  // by run, experiment and cell
};

double severity_of(const symptom& each) {
  const double ratio = each.ratio().value_or(0);
  return ratio > 0 ? std::abs(std::log(ratio)) : HUGE_VAL;
}

// A board that was off meets an accepted change later, and so does the main line when a branch is
// merged. A figure that was accepted for that change is so there too, unless it is worse.
void share_acceptances(std::vector<symptom_list>& groups) {
  constexpr double leeway = 0.05;
  const auto key_of = [&](const symptom_list& group, const symptom& each) {
    const std::string& guilty = each.behind.first_bad_commit;
    return std::tuple(guilty, guilty.empty() ? &group - groups.data() : 0, each.experiment,
                      each.cell, each.metric);
  };
  std::multimap<decltype(key_of(groups.front(), symptom())), symptom> accepted;
  for (const symptom_list& group : groups) {
    for (const symptom& each : group) {
      if (each.is_accepted()) accepted.emplace(key_of(group, each), each);
    }
  }
  for (symptom_list& group : groups) {
    for (symptom& each : group) {
      for (auto [at, end] = accepted.equal_range(key_of(group, each)); at != end; ++at) {
        const symptom& other = at->second;
        if (each.is_accepted() || each.is_fixed() ||
            (other.target == each.target && other.side_branch == each.side_branch) ||
            severity_of(each) > severity_of(other) + leeway)
          continue;
        each.why = other.why;
        each.accepted_at = other.accepted_at;
      }
    }
  }
}

using symptom_name = std::tuple<std::string, std::string, std::string, std::string, std::string>;

symptom_name name_of_symptom(const symptom& each) {
  return {each.target, each.side_branch, each.experiment, each.cell, each.metric};
}

// A change point may shift by some runs as more come. So each id goes to the finding whose symptom
// is nearest to one that it had, in time and then in size. One that begins at another level is
// another slowdown.
void keep_ids(std::vector<finding_record>& findings, const std::vector<finding_record>& earlier) {
  constexpr std::chrono::days reach{30};
  std::multimap<symptom_name, std::pair<std::int64_t, const symptom*>> known;
  for (const finding_record& each : earlier) {
    for (const symptom& one : each.symptoms)
      known.emplace(name_of_symptom(one), std::pair(each.id, &one));
  }
  std::set<std::tuple<std::chrono::seconds, double, std::int64_t, std::size_t>> candidates;
  for (std::size_t i = 0; i < findings.size(); ++i) {
    for (const symptom& one : findings[i].symptoms) {
      for (auto [at, end] = known.equal_range(name_of_symptom(one)); at != end; ++at) {
        const auto& [id, other] = at->second;
        const auto apart = std::chrono::abs(seconds_of(one.since.at) - seconds_of(other->since.at));
        const double shift = std::abs(one.before.value_or(0) - other->before.value_or(0));
        const double size = std::abs(other->after.value_or(0) - other->before.value_or(0));
        if (apart <= reach && shift <= size / 2) candidates.emplace(apart, shift, id, i);
      }
    }
  }
  std::set<std::int64_t> taken;
  for (const auto& [apart, shift, id, place] : candidates) {
    if (findings[place].id == 0 && taken.insert(id).second) findings[place].id = id;
  }
}

}  // namespace

finding_record summed_up(std::int64_t id, std::vector<symptom> symptoms) {
  finding_record made;
  made.id = id;
  const auto is_closed = [](const symptom& each) { return each.is_fixed() || each.is_accepted(); };
  sort_by(symptoms, [&](const symptom& each) {
    return std::tuple(is_closed(each), each.kind, -severity_of(each), name_of_symptom(each));
  });
  const auto accepted = std::ranges::find_if(symptoms, &symptom::is_accepted);
  if (accepted != symptoms.end()) made.why = accepted->why;
  if (is_closed(symptoms.front()))
    made.status = accepted != symptoms.end() ? finding_status::accepted : finding_status::fixed;

  std::set<std::string> targets;
  std::set<std::string> experiments;
  std::set<cell_name> cells;
  for (const symptom& each : symptoms) {
    targets.insert(each.target);
    experiments.insert(each.experiment);
    cells.emplace(each.experiment, each.cell);
  }
  made.targets.assign(targets.begin(), targets.end());
  made.experiments.assign(experiments.begin(), experiments.end());
  made.cells = cells.size();
  made.since = std::ranges::min_element(symptoms, {}, [](const symptom& each) {
                 return std::pair(each.origins.size() - likeliest_origins(each) > 0, each.since.at);
               })->since;
  made.behind = std::ranges::min_element(symptoms, {}, [](const symptom& each) {
                  return std::pair(each.behind.first_bad_commit.empty(), each.behind.cause);
                })->behind;
  if (std::ranges::all_of(symptoms, &symptom::is_fixed)) {
    made.fixed = std::ranges::max_element(symptoms, {}, [](const symptom& each) {
                   return each.fixed.at;
                 })->fixed;
  }
  made.symptoms = std::move(symptoms);
  return made;
}

std::vector<finding_record> findings_of(std::vector<symptom> symptoms,
                                        const std::vector<finding_record>& earlier) {
  // Those whose beginning is surest found the groups.
  sort_by(symptoms, [](const symptom& each) {
    return std::tuple(each.kind, cause_key(each).empty(),
                      each.origins.size() - likeliest_origins(each), each.since.at,
                      name_of_symptom(each));
  });
  grouper groups;
  for (symptom& each : symptoms) groups.add(std::move(each));
  std::vector<symptom_list> lists = groups.take();
  share_acceptances(lists);
  std::vector<finding_record> all =
      transformed(lists, [](symptom_list& each) { return summed_up(0, std::move(each)); });
  sort_by(all, [](const finding_record& each) { return each.since.at; });
  keep_ids(all, earlier);
  return all;
}

}  // namespace gpusweep
