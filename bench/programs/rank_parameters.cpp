// rank_parameters DATABASE RUN SEEDS: replays searches in a run that holds a whole space, and holds
// what `explain` says of each against that space. It prints a line for each search:
//   TRIES TOP_IS_RIGHT PAIRS_IN_ORDER PAIRS CALLED_IDLE WRONGLY_CALLED_IDLE TRULY_IDLE
#include <fmt/format.h>
#include <random>

#include "analysis/statistics.hpp"
#include "analysis/summary.hpp"
#include "base/sort_by.hpp"
#include "explain/explain.hpp"
#include "search/searcher.hpp"
#include "store/database.hpp"
#include "store/reading/run_reader.hpp"

namespace gpusweep {
namespace {

constexpr double noise_of_a_try = 0.01;

// Ratios that are closer are tied, and a smaller one doesn't matter.
constexpr double tie = 1.05;

double time_of(const cell_record& cell) {
  const result* found = cell.find("time");
  return found != nullptr && found->total ? found->total->value : 0;
}

// A parameter's worst time over its best, among cells that differ only in it.
struct effect {
  double typical = 1;
  double at_best = 1;  // among those that hold the space's best cell

  [[nodiscard]] bool is_idle() const { return std::max(typical, at_best) < tie; }
};

std::map<std::string, effect> true_effects(const run_record& run, const search::space& all) {
  std::map<std::string, effect> effects;
  for (std::size_t d = 0; d < all.dimensions.size(); ++d) {
    std::map<search::point, std::vector<double>> lines;
    for (std::size_t i = 0; i < run.cells.size(); ++i) {
      search::point others = all.listed[i];
      others[d] = 0;
      if (time_of(run.cells[i]) > 0) lines[others].push_back(time_of(run.cells[i]));
    }
    std::vector<double> ratios;
    effect& made = effects[all.dimensions[d].front().begin()->first];
    double best = HUGE_VAL;
    for (const auto& [others, times] : lines) {
      const auto [least, most] = std::ranges::minmax(times);
      if (times.size() > 1) ratios.push_back(most / least);
      if (least < best) made.at_best = most / least;
      best = std::min(best, least);
    }
    if (!ratios.empty()) made.typical = median(ratios);
  }
  return effects;
}

// Where a text first has that name as a word. The name of one that is missing comes last.
std::size_t place_in(const std::string& text, const std::string& name) {
  std::size_t place = std::string::npos;
  for (const char* after : {" ", ",", "."}) place = std::min(place, text.find(' ' + name + after));
  return place;
}

void judge(run_record searched, const std::map<std::string, effect>& truth) {
  search_record& record = searched.searches.front();
  const auto cost = [](const cell_record& each) {
    return time_of(each) > 0 ? time_of(each) : HUGE_VAL;
  };
  record.cell = std::ranges::min(searched.cells, {}, cost).identity.key;
  record.add_finalist(record.cell);
  const explanation said = explain(searched, [](const experiment_info&) { return manifest(); });
  const auto found = std::ranges::find(said.findings, "tuned_parameters", &finding::rule);
  if (found == said.findings.end()) return;

  std::vector<std::string> names = transformed(truth, [](const auto& each) { return each.first; });
  sort_by(names, [&](const std::string& each) { return place_in(found->seen, each); });
  const std::size_t start = found->advice.find("shorter without");
  const std::string dropped =
      start == std::string::npos
          ? ""
          : found->advice.substr(start, found->advice.find('.', start) - start + 1);
  bool top_is_right = true;
  int in_order = 0;
  int pairs = 0;
  int called_idle = 0;
  int wrongly = 0;
  int idle = 0;
  for (const auto& [name, own] : truth) {
    if (own.typical > tie * truth.at(names.front()).typical) top_is_right = false;
    for (const auto& [other, its] : truth) {
      if (own.typical <= tie * its.typical) continue;
      ++pairs;
      if (place_in(found->seen, name) < place_in(found->seen, other)) ++in_order;
    }
    if (own.is_idle()) ++idle;
    if (place_in(dropped, name) == std::string::npos) continue;
    ++called_idle;
    if (!own.is_idle()) ++wrongly;
  }
  fmt::print("{} {:d} {} {} {} {} {}\n", searched.cells.size(), top_is_right, in_order, pairs,
             called_idle, wrongly, idle);
}

void replay_searches(const run_record& whole, std::uint64_t seeds) {
  const search::space all = search::space_of(transformed(
      whole.cells, [](const cell_record& each) { return parse_settings(each.identity.settings); }));
  const std::map<std::string, effect> truth = true_effects(whole, all);
  std::map<search::point, const cell_record*> cells;
  for (std::size_t i = 0; i < whole.cells.size(); ++i) cells[all.listed[i]] = &whole.cells[i];
  for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
    run_record searched;
    searched.experiments = whole.experiments;
    search_record& record = searched.searches.emplace_back();
    record.experiment = whole.experiments.front().name;
    record.metric = "time";
    record.stage = search_stage::won;
    record.over = join(transformed(truth, [](const auto& each) { return each.first; }), ",");
    search::searcher seeker(all, seed);
    std::mt19937_64 random(seed);
    std::lognormal_distribution<double> noise(0, noise_of_a_try);
    for (auto next = seeker.propose(); next && searched.cells.size() < 200;
         next = seeker.propose()) {
      cell_record& tried = searched.cells.emplace_back(*cells.at(*next));
      const double time = time_of(tried) * noise(random);
      tried.results.clear();
      tried.results_by_name = {};
      if (time > 0) {
        const std::vector<round_record> rounds{{1, time, {}}};
        tried.results.push_back({{"time"}, summarise(rounds), rounds});
      }
      seeker.hear(*next, time > 0 ? std::optional(merit{0, time}) : std::nullopt);
      if (searched.cells.size() == 50 || searched.cells.size() == 200) judge(searched, truth);
    }
  }
}

}  // namespace
}  // namespace gpusweep

int main(int count, char** words) {
  if (count != 4) return 2;
  gpusweep::connection db = gpusweep::open_existing(words[1]);
  gpusweep::replay_searches(
      gpusweep::load_run(db, std::stoll(words[2]), gpusweep::run_detail::summaries),
      std::stoull(words[3]));
}
