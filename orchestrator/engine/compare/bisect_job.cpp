#include "engine/compare/bisect_job.hpp"

#include <fmt/format.h>
#include <cmath>

#include "engine/compare/commit_comparer.hpp"

namespace gpusweep {
namespace {

// How much worse than at the good end a figure is, on the scale of its test.
struct level {
  double worsening = 0;
  double variance = 0;
};

// One for each figure that is sought.
using levels = std::vector<level>;

// Positions among those.
using figures = std::vector<std::size_t>;

struct measured_commit {
  std::string hash;
  levels at;
};

bool is_same_figure(const diff_row& a, const diff_row& b) {
  return a.experiment == b.experiment && a.cell == b.cell && a.measured.name == b.measured.name;
}

// A figure that is neither better nor worse for being higher is sought if it has changed at all.
bool has_worsened(const diff_row& row) {
  return row.breaks_claim || (row.measured.decides && (row.outcome == verdict::regressed ||
                                                       row.outcome == verdict::changed));
}

// A figure that has changed the other way than at the bad end is no worse.
commit_verdict verdict_on(const diff_row& sought, const diff_row& row) {
  if (row.outcome == verdict::inconclusive) return commit_verdict::inconclusive;
  return has_worsened(row) && row.figures.increased == sought.figures.increased
             ? commit_verdict::bad
             : commit_verdict::good;
}

// None if what is sought is no claim, or if its cell has no figures to check it by.
std::optional<bool> claim_fails(const diff_row& sought, const std::vector<diff_row>& rows) {
  if (!sought.breaks_claim) return std::nullopt;
  bool fails = false;
  for (const diff_row& row : rows) {
    if (row.experiment != sought.experiment || row.cell != sought.cell) continue;
    if (is_finding(row) && !row.b && !row.breaks_claim) return std::nullopt;
    fails = fails || (is_same_figure(sought, row) && row.outcome <= verdict::output_changed);
  }
  return fails;
}

class commit_search {
 public:
  commit_search(const git_repository& repository, commit_comparer& comparer,
                std::optional<deadline> limit)
      : repository_(&repository), comparer_(&comparer), limit_(limit) {}

  bisection run(const git_commit& good, const git_commit& bad, const std::vector<git_step>& line) {
    good_ = good;
    found_.ends = comparer_->compare_ends(good, bad);
    std::ranges::copy_if(found_.ends, std::back_inserter(found_.slowed), has_worsened);
    figures all;
    std::set<cell_name> cells;
    for (const diff_row& each : found_.slowed) {
      all.push_back(all.size());
      cells.emplace(each.experiment, each.cell);
    }
    comparer_->keep(cells);
    const measured_commit low{good.hash, levels(all.size())};
    known_[good.hash] = low.at;
    found_.tried.push_back({good, 1, commit_verdict::good, ""});
    const auto unjudged = std::ranges::find_if(found_.ends, is_finding);
    if (all.empty() && unjudged != found_.ends.end()) {
      skip(bad, unjudged->note);
    } else if (all.empty()) {
      const bool is_open = std::ranges::any_of(found_.ends, [](const diff_row& row) {
        return row.measured.decides && row.outcome == verdict::inconclusive;
      });
      found_.tried.push_back({bad, worst_ratio_of_ends(),
                              is_open ? commit_verdict::inconclusive : commit_verdict::good, ""});
    } else {
      narrow(low, line, *record(bad, found_.ends), all);
    }
    return found_;
  }

 private:
  [[nodiscard]] std::optional<double> worst_ratio_of_ends() const {
    for (const diff_row& row : found_.ends) {
      if (row.measured.decides && row.figures.ratio) return row.figures.ratio;
    }
    return std::nullopt;
  }

  // It only chooses where to search, and gives no commit its verdict.
  [[nodiscard]] bool seems_to_worsen(std::size_t figure, level from, level to) const {
    const double step = to.worsening - from.worsening;
    return step > found_.slowed[figure].figures.margin &&
           step > 2 * std::sqrt(from.variance + to.variance);
  }

  std::optional<levels> skip(const git_commit& commit, const std::string& cause) {
    found_.tried.push_back({commit, {}, commit_verdict::skipped, cause});
    return known_[commit.hash] = std::nullopt;
  }

  // `rows` compare it with the good end.
  std::optional<levels> record(const git_commit& commit, const std::vector<diff_row>& rows) {
    tried_commit tried{commit, 1, commit_verdict::good, ""};
    levels at;
    double worst = -HUGE_VAL;
    for (const diff_row& sought : found_.slowed) {
      const auto of_cell = [&](const diff_row& each) {
        return each.experiment == sought.experiment && each.cell == sought.cell;
      };
      const auto any = std::ranges::find_if(rows, of_cell);
      if (any != rows.end() && any->outcome == verdict::unchanged) {
        at.emplace_back();
        continue;
      }
      const auto row = std::ranges::find_if(rows, std::bind_front(is_same_figure, sought));
      if (const std::optional<bool> fails = claim_fails(sought, rows)) {
        at.push_back({static_cast<double>(*fails), 0});
        if (*fails) tried.outcome = commit_verdict::bad;
        continue;
      }
      if (row == rows.end() || !row->figures.p || row->outcome == verdict::not_compared) {
        const bool says_why = any != rows.end() && !any->note.empty();
        return skip(commit, says_why ? any->note : "it has no such figure");
      }
      const comparison& found = row->figures;
      at.push_back({sought.figures.increased ? found.shift : -found.shift, found.noise.variance});
      tried.outcome = std::max(tried.outcome, verdict_on(sought, *row));
      if (at.back().worsening > worst) tried.ratio = found.ratio;
      worst = std::max(worst, at.back().worsening);
    }
    found_.tried.push_back(std::move(tried));
    return known_[commit.hash] = std::move(at);
  }

  // None for a commit that is skipped.
  std::optional<levels> levels_at(const std::string& hash) {
    if (const auto known = known_.find(hash); known != known_.end()) return known->second;
    const git_commit commit = repository_->commit_named(hash);
    try {
      return record(commit, comparer_->compare(good_, commit));
    } catch (const input_error& error) {
      return skip(commit, replace_all(error.what(), "at " + commit.title() + ": ", ""));
    }
  }

  [[nodiscard]] bool is_out_of_time() const {
    return limit_ && std::chrono::steady_clock::now() > *limit_;
  }

  // Each figure goes on into the half where it worsens more, and also into the other if it clearly
  // worsens there.
  [[nodiscard]] std::pair<figures, figures> halves_of(const figures& sought, const levels& low,
                                                      const levels& middle,
                                                      const levels& high) const {
    figures earlier;
    figures later;
    for (const std::size_t i : sought) {
      const bool is_earlier = 2 * middle[i].worsening > low[i].worsening + high[i].worsening;
      if (is_earlier || seems_to_worsen(i, low[i], middle[i])) earlier.push_back(i);
      if (!is_earlier || seems_to_worsen(i, middle[i], high[i])) later.push_back(i);
    }
    return {earlier, later};
  }

  // The figures are worse at the end of `line` than at `low`, which comes just before it.
  void narrow(const measured_commit& low, std::span<const git_step> line, const levels& high,
              const figures& sought) {
    while (!sought.empty()) {
      std::vector<std::size_t> touching;
      for (std::size_t i = 0; i < line.size(); ++i) {
        if (comparer_->is_touched_by(line[i])) touching.push_back(i);
      }
      if (touching.empty()) return;
      std::vector<std::size_t> untried(touching.begin(), touching.end() - 1);
      std::erase_if(untried, [&](std::size_t i) {
        return known_.contains(line[i].hash) && !known_[line[i].hash];
      });
      if (untried.empty() || is_out_of_time()) {
        conclude(low, transformed(touching, [&](std::size_t i) { return line[i]; }), high, sought,
                 untried.empty() ? "the others were skipped" : "the time ran out");
        return;
      }
      const std::size_t middle = untried[untried.size() / 2];
      const std::optional<levels> at = levels_at(line[middle].hash);
      if (!at) continue;
      const auto [earlier, later] = halves_of(sought, low.at, *at, high);
      narrow(low, line.first(middle + 1), *at, earlier);
      narrow({line[middle].hash, *at}, line.subspan(middle + 1), high, later);
      return;
    }
  }

  // Gives the figures that no commit of a merged branch explains.
  figures follow_merge(const measured_commit& low, const git_step& merge, const levels& high,
                       figures sought) {
    for (const std::string& tip : merge.other_parents) {
      const auto fork = repository_->merge_base(low.hash, tip);
      if (!fork || is_out_of_time()) continue;
      const std::optional<levels> from = levels_at(*fork);
      const std::optional<levels> to = from ? levels_at(tip) : std::nullopt;
      if (!from || !to) continue;
      figures brought;
      std::ranges::copy_if(sought, std::back_inserter(brought), [&](std::size_t i) {
        return 2 * ((*to)[i].worsening - (*from)[i].worsening) >
               high[i].worsening - low.at[i].worsening;
      });
      const std::size_t before = found_.culprits.size();
      narrow({*fork, *from}, repository_->line(*fork, tip), *to, brought);
      for (const culprit& each : std::span(found_.culprits).subspan(before))
        std::erase_if(sought, [&](std::size_t i) { return is_among(i, each.slowed); });
    }
    return sought;
  }

  [[nodiscard]] bool is_among(std::size_t figure, const std::vector<diff_row>& rows) const {
    return std::ranges::any_of(rows, std::bind_front(bears_on, found_.slowed[figure]));
  }

  // Nothing is blamed unless a comparison straight across it shows the slowdown.
  void conclude(const measured_commit& low, const std::vector<git_step>& suspects,
                const levels& high, figures sought, const std::string& obstacle) {
    if (suspects.size() == 1) sought = follow_merge(low, suspects[0], high, sought);
    if (sought.empty()) return;
    culprit made;
    made.commits = transformed(
        suspects, [&](const git_step& each) { return repository_->commit_named(each.hash); });
    if (suspects.size() > 1) made.obstacle = obstacle;
    std::vector<diff_row> across =
        comparer_->compare(repository_->commit_named(low.hash), made.commits.back());
    for (diff_row& row : across) {
      const auto is_it = [&](std::size_t i) { return bears_on(found_.slowed[i], row); };
      if (has_worsened(row) && std::ranges::any_of(sought, is_it)) {
        made.slowed.push_back(std::move(row));
      } else if (row.outcome < verdict::inconclusive) {
        made.others.push_back(std::move(row));
      }
    }
    if (made.slowed.empty()) return;
    levels_at(suspects.back().hash);
    for (tried_commit& each : found_.tried) {
      if (each.commit.hash != suspects.back().hash) continue;
      if (each.outcome < commit_verdict::bad)
        each.note =
            fmt::format("worse than {:.7}, but not clearly worse than the good end", low.hash);
      each.outcome = commit_verdict::bad;
    }
    found_.culprits.push_back(std::move(made));
  }

  const git_repository* repository_;
  commit_comparer* comparer_;
  std::optional<deadline> limit_;
  git_commit good_;
  std::map<std::string, std::optional<levels>> known_;
  bisection found_;
};

}  // namespace

bisection bisect(workspace& here, shared_database& store, versions& sources,
                 const bisect_request& asked) {
  const git_repository& repository = sources.repository();
  const git_commit good = repository.commit_named(asked.good);
  const git_commit bad = repository.commit_named(asked.bad);
  const std::vector<git_step> line = repository.line(good.hash, bad.hash);
  const comparison_settings& settings = asked.settings;
  commit_comparer comparer(
      here, store, sources, asked.where, settings,
      fmt::format("{} {} {} {} {} {}", good.hash, bad.hash, settings.margin.value_or(-1),
                  settings.most_rounds.value_or(0), json_quote(settings.metric), asked.where.name));
  bisection found = commit_search(repository, comparer, asked.limit).run(good, bad, line);
  comparer.end();
  for (const diff_row& row : found.slowed.empty() ? found.ends : std::vector<diff_row>()) {
    if (row.outcome != verdict::broken || row.b) continue;
    throw input_error(fmt::format("{}, {} has no figure at the bad end, so choose another: {}",
                                  row.experiment, row.cell, row.note));
  }
  return found;
}

}  // namespace gpusweep
