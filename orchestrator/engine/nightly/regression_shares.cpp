#include "engine/nightly/regression_shares.hpp"

#include <fmt/format.h>
#include <cmath>
#include <functional>

#include "base/text.hpp"
#include "base/utc.hpp"
#include "model/readable.hpp"
#include "report/commands/bisect_report.hpp"

namespace gpusweep {
namespace {

void split_off_machine(std::vector<change_record>& shares, const diff_row& row, double margin) {
  const double before = shares.front().before.value_or(0);
  const double after = shares.back().after.value_or(0);
  const double again = row.a.value_or(0);
  if (!row.figures.position.empty() || !differ_by(before, again, margin) ||
      (again > before) != (after > again))
    return;
  change_record machine = shares.front();
  machine.after = again;
  machine.behind = {
      change_cause::machine, "",
      fmt::format("the last good commit gives {} tonight", readable(again, machine.unit))};
  for (change_record& each : shares) {
    for (std::optional<double>* level : {&each.before, &each.after})
      *level = again + (level->value_or(0) - before) / (after - before) * (after - again);
  }
  shares.insert(shares.begin(), machine);
}

// Some culprits in a row.
struct blame {
  const culprit* largest = nullptr;
  double its_size = 0;
  double size = 0;  // of all their slowdowns
  std::vector<std::string> texts;

  void add(const culprit& one, double amount) {
    if (largest == nullptr || amount > its_size)
      std::tie(largest, its_size) = std::pair(&one, amount);
    size += amount;
    texts.push_back(describe_commits(one));
  }
};

// One whose slowdown is within the margin goes with its neighbour.
std::vector<blame> blames_for(const change_record& change, const bisection& found, double margin) {
  const auto sought = std::ranges::find_if(found.slowed, [&](const diff_row& row) {
    return row.experiment == change.experiment && row.cell == change.cell &&
           row.measured.name == change.metric;
  });
  if (sought == found.slowed.end()) return {};
  const double least = margin * std::abs(sought->a.value_or(0));
  std::vector<blame> all;
  for (const culprit& each : found.culprits) {
    const auto row = std::ranges::find_if(each.slowed, std::bind_front(bears_on, *sought));
    if (row == each.slowed.end()) continue;
    const double amount = std::abs(row->b.value_or(0) - row->a.value_or(0));
    if (all.empty() || (all.back().size > least && amount > least)) all.emplace_back();
    all.back().add(each, amount);
  }
  return all;
}

}  // namespace

std::vector<change_record> shares_of_commits(const change_record& change, const bisection& found,
                                             const std::string& failure, double margin) {
  std::vector<change_record> shares;
  std::vector<double> reached;  // the summed sizes of the slowdowns so far
  for (const blame& each : blames_for(change, found, margin)) {
    attribution& behind = *shares.emplace_back(change).behind;
    behind.first_bad_commit = each.largest->first_bad();
    behind.evidence += "; " + join(each.texts, ", and again ");
    reached.push_back((reached.empty() ? 0 : reached.back()) + each.size);
  }
  if (shares.empty()) shares.emplace_back(change).behind->evidence += "; " + failure;
  const double before = change.before.value_or(0);
  for (std::size_t i = 1; i < shares.size(); ++i) {
    shares[i].before = shares[i - 1].after =
        before + (change.after.value_or(0) - before) * reached[i - 1] / reached.back();
  }
  return shares;
}

std::vector<acceptance_record> accept_shares(std::vector<change_record>& shares,
                                             const diff_row& row,
                                             const std::vector<git_trailer>& announced,
                                             double margin) {
  const bool is_whole = row.outcome == verdict::accepted;
  if (is_whole) split_off_machine(shares, row, margin);
  std::vector<acceptance_record> all;
  for (change_record& each : shares) {
    std::string& guilty = each.behind->first_bad_commit;
    const auto own = std::ranges::find(announced, guilty, &git_trailer::commit);
    if (each.behind->cause != change_cause::code || (own == announced.end() && !is_whole)) continue;
    const std::string why = own != announced.end()
                                ? own->value
                                : join(transformed(announced, &git_trailer::value), "; ");
    if (guilty.empty() && announced.size() == 1) guilty = announced.front().commit;
    each.verdict = change_verdict::accepted;
    each.note = fmt::format("accepted: {}; {}", why, each.note);
    all.push_back({each.experiment, each.cell, each.metric, each.after, why, utc_now()});
  }
  return all;
}

}  // namespace gpusweep
