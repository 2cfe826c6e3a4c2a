#include "engine/run/pass_ledger.hpp"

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

std::vector<const pass*> pass_ledger::all() {
  std::vector<const pass*> made{&output_comparison};
  for (const pass& each : all_passes()) made.push_back(&each);
  return made;
}

void pass_ledger::add_round(const asked_round& measured) {
  for (const pass* each : all()) {
    if (is_due(measured, *each)) owed_[measured.asked->position].emplace_back(each->name);
  }
}

void pass_ledger::restore(const asked_round& stored, const std::optional<owed_passes>& known) {
  owed_passes owed = known.value_or(owed_passes());
  for (const pass& each : all_passes()) {
    if (!known && each.leaves == pass::product::check && is_due(stored, each))
      owed.names.emplace_back(each.name);
  }
  if (owed.names.empty()) return;
  stored.of->memos = memos_in_text(owed.memos);
  owed_[stored.asked->position] = std::move(owed.names);
}

bool pass_ledger::owes(std::size_t index, const pass& which) const {
  return owes(index) && std::ranges::count(owed_.at(index), which.name) > 0;
}

bool pass_ledger::is_due(const asked_round& measured, const pass& which) const {
  const run_cell& next = *measured.of;
  if (next.status != cell_status::pending && next.status != cell_status::ok) return false;
  if (is_over(which)) return false;
  if (which.has_metrics() && next.plugin->metrics_of_pass(which.name).empty()) return false;
  if (!which.serves.empty() && next.plugin->find_metric(which.serves) == nullptr) return false;
  const auto& switches = measured.settings().passes;
  const auto stated = switches.find(which.name);
  if (stated != switches.end() && !stated->second) return false;
  const pass::extent taken = stated != switches.end() ? which.taken : which.unstated;
  if (taken == pass::extent::on_request) return measured.asked->further_pass == &which;
  if (taken == pass::extent::each_cell) return next.rounds_done == 1;
  if (taken == pass::extent::last_round) return measured.asked->is_last;
  return taken != pass::extent::never;
}

std::size_t pass_ledger::begin(const pass& which) {
  if (which.taken == pass::extent::once) over_.insert(&which);
  return begun_[&which]++;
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

bool pass_ledger::fails_cell(const measure_settings& settings, const pass& which,
                             const round_outcome& outcome) {
  return which.leaves == pass::product::check &&
         (outcome.status == cell_status::wrong_result || settings.passes.contains(which.name));
}

std::string pass_ledger::hear_lack(const pass& which, const round_outcome& outcome,
                                   bool is_jetson) {
  if (which.leaves == pass::product::finding) return "";
  // A pass that nobody asked for would otherwise cost a worker for each cell.
  const bool gives_up = which.is_default() && is_failure(outcome.status);
  if (gives_up) over_.insert(&which);
  const std::string lack =
      fmt::format("warning: no {}{}: ", which.gives, gives_up ? " from here on" : "");
  // A pass that nobody asked for gives only its first cause.
  if (!lacks_told_.insert(which.is_default() ? lack : lack + outcome.detail).second) return "";
  return lack + outcome.detail +
         (is_jetson && which.needs == pass::need::cupti ? ". On a Jetson, CUPTI works only for root"
                                                        : "");
}

}  // namespace gpusweep
