#include "engine/pass_ledger.hpp"

#include <fmt/format.h>

#include "protocol/worker.hpp"

namespace gpusweep {
namespace {

std::string text_of_memos(const fact_map& memos) {
  protocol::message fields;
  for (const auto& [name, value] : memos) fields.insert(fields.end(), {name, value});
  return fields.empty() ? "" : protocol::encode(fields);
}

fact_map memos_in_text(const std::string& text) {
  const protocol::message fields = protocol::decode(text.substr(0, text.find('\n')));
  fact_map memos;
  for (std::size_t i = 1; i < fields.size(); i += 2) memos[fields[i - 1]] = fields[i];
  return memos;
}

}  // namespace

void pass_ledger::add_round(std::size_t index, const run_cell& measured) {
  for (const pass& each : all_passes) {
    if (is_due(measured, each)) owed_[index].emplace_back(each.name);
  }
}

void pass_ledger::restore(std::size_t index, run_cell& stored,
                          const std::optional<owed_passes>& known) {
  owed_passes owed = known.value_or(owed_passes());
  for (const pass& each : all_passes) {
    if (!known && each.judges && is_due(stored, each)) owed.names.emplace_back(each.name);
  }
  if (owed.names.empty()) return;
  if (stored.rounds_left() <= 0 && !stored.may_go_on) stored.status = cell_status::ok;
  stored.memos = memos_in_text(owed.memos);
  owed_[index] = std::move(owed.names);
}

bool pass_ledger::owes(std::size_t index, const pass& which) const {
  return owes(index) && std::ranges::count(owed_.at(index), which.name) > 0;
}

bool pass_ledger::is_due(const run_cell& next, const pass& which) const {
  if (next.status != cell_status::pending && next.status != cell_status::ok) return false;
  const measure_settings& settings = next.experiment->measure;
  const pass::extent taken =
      settings.passes.contains(which.name) ? which.taken : which.unstated.value_or(which.taken);
  if (given_up_.contains(&which)) return false;
  if (taken == pass::extent::finalists) {
    return next.is_finalist && next.rounds_done == 1 &&
           next.plugin->subject->abilities_of(next.which).is_users_code;
  }
  if (!settings.takes(which.name)) return false;
  if (which.has_metrics && next.plugin->metrics_of_pass(which.name).empty()) return false;
  if (!which.serves.empty() && next.plugin->find_metric(which.serves) == nullptr) return false;
  if (taken == pass::extent::once) return !begun_.contains(&which);
  if (taken == pass::extent::last_round) return next.status == cell_status::ok;
  return taken == pass::extent::each_round || next.rounds_done == 1;
}

bool pass_ledger::strike_off(std::size_t index, const pass& which) {
  if (!owes(index, which)) return false;
  std::erase(owed_.at(index), which.name);
  if (owed_.at(index).empty()) forget(index);
  return true;
}

owed_passes pass_ledger::to_store(std::size_t index, const run_cell& measured) const {
  return owes(index) ? owed_passes{owed_.at(index), text_of_memos(measured.memos)} : owed_passes();
}

bool pass_ledger::fails_cell(const run_cell& measured, const pass& which,
                             const round_outcome& outcome) {
  return which.judges && (outcome.status == cell_status::wrong_result ||
                          measured.experiment->measure.passes.contains(which.name));
}

std::string pass_ledger::hear_lack(const pass& which, const round_outcome& outcome,
                                   bool is_jetson) {
  const bool gives_up = which.by_default && is_failure(outcome.status);
  if (gives_up) given_up_.insert(&which);
  const std::string lack =
      fmt::format("warning: no {}{}: ", which.gives, gives_up ? " from here on" : "");
  // A pass that nobody asked for gives only its first cause.
  if (!lacks_told_.insert(which.by_default ? lack : lack + outcome.detail).second) return "";
  return lack + outcome.detail +
         (is_jetson && which.needs_cupti ? ". On a Jetson, CUPTI works only for root" : "");
}

}  // namespace gpusweep
