#include "runner/schedule.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <random>

namespace gpusweep {
namespace {

// std::shuffle differs between standard libraries, and a stored seed must mean one order.
std::vector<std::size_t> shuffled(std::size_t count, int round, std::int64_t seed) {
  std::seed_seq sequence{seed, seed / (std::int64_t{1} << 32U), std::int64_t{round}};
  std::mt19937_64 random(sequence);
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t i = count; i > 1; --i) std::swap(order[i - 1], order[random() % i]);
  return order;
}

std::string worker_key(const job& each) {
  std::string key = each.plugin->name;
  for (const parameter& spec : each.plugin->parameters) {
    const setting* given = each.which.find(spec.name);
    const std::string& value = given != nullptr ? given->text : spec.default_value->text;
    key += '\n';
    if (spec.scope == parameter_scope::process || std::ranges::count(spec.own_worker, value) > 0)
      key += value;
  }
  return key;
}

}  // namespace

std::vector<batch> schedule_round(const std::vector<job>& jobs, int round, std::int64_t seed) {
  std::vector<batch> batches;
  std::map<std::string, std::size_t> positions;
  for (const std::size_t index : shuffled(jobs.size(), round, seed)) {
    const job& each = jobs[index];
    const auto [position, is_new] = positions.emplace(worker_key(each), batches.size());
    if (is_new) batches.emplace_back();
    if (each.rounds_left() > 0 && each.rounds_done + 1 == round) {
      batches[position->second].push_back(index);
    }
  }
  std::erase_if(batches, [](const batch& each) { return each.empty(); });
  return batches;
}

}  // namespace gpusweep
