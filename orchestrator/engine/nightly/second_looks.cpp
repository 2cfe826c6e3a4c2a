#include "engine/nightly/second_looks.hpp"

#include <fmt/format.h>

#include "analysis/judge/claims.hpp"

namespace gpusweep {
namespace {

// A search may have been without a winner for some nights.
constexpr std::size_t most_nights_without_winner = 14;

bool is_decided(const claim_record& each) {
  return each.verdict == claim_verdict::holds || each.verdict == claim_verdict::fails;
}

std::vector<claim_record> newly_decided_claims(const run_record& tonight, const run_record& mended,
                                               const std::vector<experiment>& experiments) {
  std::set<std::array<std::string, 3>> decided;
  for (const claim_record& each : tonight.claims) {
    if (is_decided(each)) decided.insert({each.experiment, each.cell, each.claim});
  }
  std::vector<claim_record> all;
  for (const experiment& of : experiments) {
    if (mended.find_experiment(of.info.name) == nullptr) continue;
    for (const claim& stated : of.claims) {
      for (claim_record& each : judge_claim(stated, of.info.name, *of.plugin, mended)) {
        if (!decided.contains({each.experiment, each.cell, each.claim}))
          all.push_back(std::move(each));
      }
    }
  }
  return all;
}

bool is_of_same_search(const experiment& tuned, const value_map& winner, const cell_record& other) {
  return std::ranges::all_of(parse_settings(other.identity.settings), [&](const auto& each) {
    const auto own = winner.find(each.first);
    return tuned.tune->searches(each.first) || own == winner.end() || own->second == each.second;
  });
}

// The one cell that stood for the winner's search when that was last measured. Null if it is the
// same cell, or if there is none.
const cell_record* former_winner(const experiment& tuned, const cell_record& winner,
                                 const metric& objective, past_reader& reader) {
  const value_map values = parse_settings(winner.identity.settings);
  const std::span nights(reader.nights());
  for (const std::int64_t id : nights.first(std::min(most_nights_without_winner, nights.size()))) {
    std::vector<const cell_record*> found;
    for (const cell_record& each : reader.run(id).cells) {
      if (each.identity.experiment != tuned.info.name || each.identity.plugin != tuned.info.plugin)
        continue;
      const result* figure = each.find(objective.name);
      if (figure == nullptr || !figure->total || figure->measured.unit != objective.unit) continue;
      if (each.identity.key == winner.identity.key) return nullptr;
      if (is_of_same_search(tuned, values, each)) found.push_back(&each);
    }
    if (!found.empty()) return found.size() == 1 ? found.front() : nullptr;
  }
  return nullptr;
}

// The past of some winners, in which each former winner goes by its successor's name.
class winners_past {
 public:
  winners_past(past_reader& reader, const run_record& tonight)
      : reader_(&reader), tonight_(&tonight), cells_(&tonight) {}

  void add(const cell_identity& winner, const cell_identity& former) {
    formers_[{winner.experiment, winner.key}] = {winner, former};
  }

  series_history history(const cell_identity& cell, const metric& measured) {
    series_history made =
        reader_->history(formers_.at({cell.experiment, cell.key}).second, measured);
    const experiment_info& info = *tonight_->find_experiment(cell.experiment);
    made.margin = info.measure.margin_of(measured.name, cell.settings);
    made.points.push_back({&tonight_->info,
                           info.method,
                           cells_.find_cell(cell)->find(measured.name)->total->value,
                           {}});
    return made;
  }

  const run_record& run(std::int64_t id) {
    const auto [known, is_new] = runs_.try_emplace(id);
    if (!is_new) return known->second;
    const cell_index earlier(&reader_->run(id));
    for (const auto& [name, both] : formers_) {
      if (const cell_record* found = earlier.find_cell(both.second))
        known->second.cells.emplace_back(*found).identity = both.first;
    }
    return known->second;
  }

 private:
  past_reader* reader_;
  const run_record* tonight_;
  cell_index cells_;
  std::map<cell_name, std::pair<cell_identity, cell_identity>> formers_;
  std::map<std::int64_t, run_record> runs_;
};

run_record without_cells(const run_record& run) {
  return {run.info, run.environment, run.experiments, {}, {}, {}, {}, {}};
}

}  // namespace

past_source past_of(past_reader& reader) {
  return {std::bind_front(&past_reader::history, &reader),
          std::bind_front(&past_reader::run, &reader),
          std::bind_front(&past_reader::previous, &reader),
          std::bind_front(&past_reader::is_broken, &reader)};
}

second_look recovered_cells(const run_record& tonight, const run_record& repeat,
                            const std::vector<experiment>& experiments, past_reader& reader) {
  second_look made{without_cells(tonight), past_of(reader), {}};
  const cell_index repeated(&repeat);
  std::set<cell_name> names;
  for (const cell_record& each : tonight.cells) {
    const cell_record* again = repeated.find_cell(each.identity);
    if (!is_failure(each.status) || again == nullptr || again->status != cell_status::ok) continue;
    made.run.cells.push_back(*again);
    names.emplace(each.identity.experiment, each.identity.key);
    made.remarks[{each.identity.experiment, each.identity.key}] =
        fmt::format("the cell failed at first, so its figures are run {}'s", repeat.info.id);
  }
  if (names.empty()) return made;
  reader.add_retries(names, repeat.info.id);
  made.run.claims = newly_decided_claims(tonight, reader.run(tonight.info.id), experiments);
  return made;
}

second_look new_winners(std::int64_t tonight, const std::vector<experiment>& experiments,
                        past_reader& reader) {
  if (std::ranges::none_of(experiments, [](const experiment& each) { return !!each.tune; }))
    return {};
  const run_record& run = reader.run(tonight);
  const auto past = std::make_shared<winners_past>(reader, run);
  second_look made{
      without_cells(run),
      {std::bind_front(&winners_past::history, past), std::bind_front(&winners_past::run, past),
       [](const auto&) -> const run_record* { return nullptr; },
       [](const auto&, const auto&, const auto&) { return false; }},
      {}};
  for (const cell_record& each : run.cells) {
    const experiment& of = *std::ranges::find(experiments, each.identity.experiment,
                                              [](const experiment& one) { return one.info.name; });
    const result* figure = of.tune ? each.find(of.tune->goal.objective.name) : nullptr;
    if (figure == nullptr || !figure->total) continue;
    const cell_record* former = former_winner(of, each, figure->measured, reader);
    if (former == nullptr) continue;
    past->add(each.identity, former->identity);
    cell_record& judged = made.run.cells.emplace_back(each);
    judged.results = {*figure};
    judged.results_by_name = {};
    judged.results.front().measured.decides = true;
    judged.results.front().measured.better = of.tune->goal.objective.better;
    made.remarks[{of.info.name, each.identity.key}] = "the winner was " + former->identity.key;
  }
  return made;
}

}  // namespace gpusweep
