#pragma once

#include <chrono>
#include <set>

#include "engine/tune/tuning_history.hpp"
#include "experiment/experiment_file.hpp"
#include "experiment/matrix/cell_space.hpp"
#include "model/output_baseline.hpp"
#include "search/searcher.hpp"

namespace gpusweep {

// The search for one winner on one target: tries within a budget, and then finals. It hands out
// cells and hears their results, and measures nothing itself.
class winner_search {
 public:
  // The experiment and the history must outlive this. Without a history it starts from nothing.
  winner_search(const experiment& of, search_record record, std::string target, std::uint64_t seed,
                tuning_history* history);

  [[nodiscard]] const experiment& of() const { return *experiment_; }
  [[nodiscard]] const search_record& record() const { return record_; }

  // A cell of an interrupted run. One that is pending is awaited.
  void restore(const cell_record& stored, bool is_finalist);

  // Up to `most` cells that are awaited from now on. None once the budget or the space is used up.
  std::vector<cell> next_tries(std::size_t most);

  // Whether a first glance leaves a chance that it is the best.
  [[nodiscard]] bool is_promising(const cell_record& glance) const;

  // What a cell's outputs are held against: the defaults, or without them each axis at its first
  // value. If that cell fails, another that hasn't takes its place. Null for that cell itself, and
  // where a kernel has a `check`.
  [[nodiscard]] std::shared_ptr<const output_baseline> baseline_of(const cell& which);

  void hear_try(const cell_record& measured);
  [[nodiscard]] bool is_awaiting() const { return !awaited_.empty(); }

  // Once nothing is awaited: cells to measure afresh, side by side. With none, the search has
  // ended.
  std::vector<cell> next_finalists();
  [[nodiscard]] int rounds_of_finals() const;
  void hear_finalist(cell_record measured);

  [[nodiscard]] double tries_left() const;

  // The record, with the best try's figure if there is no winner yet.
  [[nodiscard]] search_record so_far() const;

 private:
  struct attempt {
    cell_record measured;
    std::optional<merit> earned;
  };

  void begin();
  void count_time();
  void tell_searcher(const attempt& heard);
  [[nodiscard]] bool may_try_more() const;
  [[nodiscard]] std::vector<const attempt*> ranked_tries() const;
  [[nodiscard]] std::optional<cell> defaults() const;
  std::optional<cell> opening_cell();
  void conclude();
  [[nodiscard]] std::string why_no_figure() const;

  const experiment* experiment_;
  const tuning_goal* goal_;
  search_record record_;
  tuning_budget budget_;
  std::string target_;
  std::uint64_t seed_;
  tuning_history* history_;
  choice fixed_;

  std::unique_ptr<cell_space> space_;  // these two are there from its beginning to its end
  std::optional<search::searcher> searcher_;
  std::chrono::steady_clock::time_point counted_until_;
  bool is_exhausted_ = false;

  std::map<std::string, attempt> tries_;        // by key
  std::map<std::string, std::string> awaited_;  // each key's settings
  std::map<std::string, cell_record> finalists_;
  std::optional<merit> best_;
  std::shared_ptr<const output_baseline> baseline_;
};

// What a new search of these settings starts with.
search_record new_search(const experiment& of, const choice& fixed, const tuning_budget& budget,
                         const std::string& job);

}  // namespace gpusweep
