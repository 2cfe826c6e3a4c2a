#include "engine/compare/accepted_slowdowns.hpp"

#include <fmt/format.h>
#include <cmath>

#include "engine/compare/commit_comparer.hpp"
#include "model/readable.hpp"

namespace gpusweep {
namespace {

constexpr const char* trailer_key = "Accept-Slowdown";
constexpr std::size_t most_commits = 500;

double half_width_of(const diff_row& row) {
  const comparison& found = row.figures;
  return found.ci_low > 0 && found.ci_high ? std::log(*found.ci_high / *found.ci_low) / 2 : 0;
}

// What some commits have done to one figure. Amounts are in its unit, and positive for the worse.
struct account {
  double announced = 0;
  double unannounced = 0;
  double spread = 0;  // the summed squares of the announced intervals' half-widths, in logarithms
  std::vector<git_trailer> commits;

  // It first makes up for what nobody announced, and only then uses up the trailers.
  void improve_by(double amount) {
    const double rest = std::max(0.0, amount - unannounced);
    unannounced -= amount - rest;
    announced = std::max(0.0, announced - rest);
    if (announced == 0) commits.clear();
  }
};

using accounts = std::map<std::size_t, account>;  // by the index of each regression

class commit_walker {
 public:
  commit_walker(const git_repository& repository, commit_comparer& comparer,
                const std::vector<diff_row>& rows, accounts empty,
                std::vector<git_trailer> trailers)
      : repository_(&repository),
        comparer_(&comparer),
        rows_(&rows),
        empty_(std::move(empty)),
        trailers_(std::move(trailers)) {}

  // Commits that can't be measured are taken together with the next one, and all need a trailer.
  accounts walk(const std::string& start, const std::string& end) {
    accounts all = empty_;
    std::string from = start;
    std::vector<git_step> together;
    for (const git_step& step : repository_->line(start, end)) {
      if (++walked_ > most_commits)
        throw input_error(fmt::format("over {} commits would have to be measured", most_commits));
      together.push_back(step);
      const std::optional<std::map<std::size_t, diff_row>> own = compare(from, step.hash);
      if (!own) continue;
      add_steps(from, together, *own, all);
      together.clear();
      from = step.hash;
    }
    return all;
  }

  [[nodiscard]] const std::string& obstacle() const { return obstacle_; }

 private:
  std::optional<std::map<std::size_t, diff_row>> compare(const std::string& a,
                                                         const std::string& b) {
    std::vector<diff_row> all;
    try {
      all = comparer_->compare(repository_->commit_named(a), repository_->commit_named(b));
    } catch (const input_error&) {
      all.emplace_back().outcome = verdict::broken;
    }
    if (std::ranges::count(all, verdict::broken, &diff_row::outcome) > 0) {
      obstacle_ =
          fmt::format("{:.7} can't be measured, so the commit after it can't be judged alone", b);
      return std::nullopt;
    }
    std::map<std::size_t, diff_row> own;
    for (const auto& [index, unused] : empty_) {
      const diff_row& sought = (*rows_)[index];
      for (const diff_row& each : all) {
        if (each.experiment == sought.experiment && each.cell == sought.cell &&
            each.measured.name == sought.measured.name && each.a && each.b)
          own[index] = each;
      }
    }
    return own;
  }

  [[nodiscard]] std::vector<git_trailer> trailers_of(const std::vector<git_step>& steps) const {
    std::vector<git_trailer> found;
    for (const git_step& step : steps) {
      const auto trailer = std::ranges::find(trailers_, step.hash, &git_trailer::commit);
      if (trailer == trailers_.end()) return {};
      found.push_back(*trailer);
    }
    return found;
  }

  // What the branches of a merge have announced since they left the line.
  accounts of_branches(const std::string& from, const git_step& merge) {
    accounts all = empty_;
    for (const std::string& parent : merge.other_parents) {
      const std::optional<std::string> fork = repository_->merge_base(from, parent);
      const auto is_announced = [](const git_trailer& each) { return !each.value.empty(); };
      if (!fork ||
          std::ranges::none_of(repository_->trailers(trailer_key, *fork, parent), is_announced))
        continue;
      for (const auto& [index, each] : walk(*fork, parent)) {
        all[index].announced += each.announced;
        all[index].spread += each.spread;
        std::ranges::copy(each.commits, std::back_inserter(all[index].commits));
      }
    }
    return all;
  }

  void add_steps(const std::string& from, const std::vector<git_step>& steps,
                 const std::map<std::size_t, diff_row>& own, accounts& to) {
    const std::vector<git_trailer> trailers = trailers_of(steps);
    std::optional<accounts> merged;
    for (const auto& [index, row] : own) {
      const double amount = std::abs(row.b.value_or(0) - row.a.value_or(0));
      account& sum = to[index];
      if (row.outcome == verdict::improved) sum.improve_by(amount);
      if (row.outcome != verdict::regressed) continue;
      if (trailers.empty() && !merged)
        merged = steps.size() == 1 ? of_branches(from, steps[0]) : empty_;
      const account offered =
          trailers.empty() ? merged->at(index) : account{amount, 0, 0, trailers};
      const double announced = std::min(amount, offered.announced);
      sum.unannounced += amount - announced;
      if (announced == 0) continue;
      sum.announced += announced;
      sum.spread += offered.spread + std::pow(half_width_of(row), 2);
      std::ranges::copy(offered.commits, std::back_inserter(sum.commits));
    }
  }

  const git_repository* repository_;
  commit_comparer* comparer_;
  const std::vector<diff_row>* rows_;
  accounts empty_;
  std::vector<git_trailer> trailers_;
  std::size_t walked_ = 0;
  std::string obstacle_;
};

void lead_note_with(diff_row& row, const std::string& note) {
  row.note = row.note.empty() ? note : note + "; " + row.note;
}

void accept_row(diff_row& row, const std::vector<git_trailer>& commits) {
  const auto told = [](const git_trailer& each) {
    return fmt::format("{:.7} accepts it: {}", each.commit, each.value);
  };
  row.outcome = verdict::accepted;
  lead_note_with(row, join(transformed(commits, told), "; "));
}

double margin_for(const diff_row& row, const versions& sources,
                  const comparison_settings& settings) {
  for (const experiment& each : sources.current()) {
    if (each.info.name == row.experiment && each.info.measure.states_margin)
      return settings.margin.value_or(each.info.measure.margin_of(row.measured.name));
  }
  return settings.margin.value_or(settings.usual_margin);
}

// It stays a regression if it is clearly worse than the announced commits alone would have made it.
// Gives whether any of it is announced.
bool settle_row(diff_row& row, const account& sum, double margin, const std::string& obstacle) {
  const double a = row.a.value_or(0);
  const double b = row.b.value_or(0);
  const double allowed = b > a ? a + sum.announced : a - sum.announced;
  const double noise = std::sqrt(sum.spread + std::pow(half_width_of(row), 2));
  if (sum.announced <= margin * std::abs(a)) {
    lead_note_with(row, obstacle.empty() ? "no commit with Accept-Slowdown is behind it"
                                         : "Accept-Slowdown doesn't count: " + obstacle);
    return false;
  }
  if (std::abs(b - a) - sum.announced >
      (margin + noise) * std::min(std::abs(b), std::abs(allowed))) {
    lead_note_with(
        row, "Accept-Slowdown accounts for only " + readable_change(a, allowed, row.measured.unit));
  } else {
    accept_row(row, sum.commits);
  }
  return true;
}

}  // namespace

announcements accept_slowdowns(workspace& here, shared_database& store, versions& sources,
                               const target& where, comparison_settings settings,
                               const std::string& a, const std::string& b,
                               std::vector<diff_row>& rows) {
  accounts all;
  std::set<cell_name> cells;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].outcome != verdict::regressed || !rows[i].measured.decides) continue;
    cells.emplace(rows[i].experiment, rows[i].cell);
    all[i] = {};
  }
  if (all.empty()) return {};
  const git_repository& repository = sources.repository();
  const git_commit last = repository.commit_named(b.empty() ? "HEAD" : b);
  std::vector<git_trailer> trailers = repository.trailers(trailer_key, a, last.hash);
  const bool has_others =
      std::erase_if(trailers, [](const git_trailer& each) { return each.value.empty(); }) > 0;
  if (trailers.empty()) return {};

  const std::optional<std::string> fork = repository.merge_base(a, last.hash);
  const auto is_committed = [&] {
    return !b.empty() ||
           !version_comparison(sources, sources.at(last, side::a), sources.working_tree(), {})
                .digest();
  };
  announcements found;
  if (!has_others && fork == a && is_committed()) {
    for (const auto& [index, unused] : all) accept_row(rows[index], found[index] = trailers);
    return found;
  }

  settings.cells = std::move(cells);
  settings.measures_all = false;
  settings.label.clear();
  commit_comparer comparer(here, store, sources, where, settings,
                           fmt::format("{} {} {} {}", trailer_key, where.name, a, last.hash));
  std::string obstacle;
  try {
    commit_walker walker(repository, comparer, rows, all, trailers);
    all = walker.walk(fork.value_or(a), last.hash);
    obstacle = walker.obstacle();
  } catch (const input_error& error) {
    obstacle = error.what();
  }
  comparer.end();
  if (std::ranges::any_of(trailers, &std::string::empty, &git_trailer::parent))
    obstacle = "this clone is shallow, so run `git fetch --unshallow` first";
  for (const auto& [index, sum] : all) {
    if (settle_row(rows[index], sum, margin_for(rows[index], sources, settings), obstacle))
      found[index] = sum.commits;
  }
  return found;
}

}  // namespace gpusweep
