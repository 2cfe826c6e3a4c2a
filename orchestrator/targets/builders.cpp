#include "targets/builders.hpp"

#include "base/interrupt.hpp"
#include "targets/program_option.hpp"

namespace gpusweep {
namespace {

constexpr std::size_t most_builders = 8;

// A compiler needs about half of this.
constexpr std::size_t mib_for_each = 2048;

std::size_t count_in(const fact_map& facts, const std::string& name) {
  const std::string text = fact_or_empty(facts, name);
  return is_digits(text) ? std::stoul(text.substr(0, 9)) : 0;
}

// Cells that share a program's copy mustn't build in it together.
std::vector<cell_request> distinct_builds(std::vector<cell_request> wanted) {
  std::set<std::string> seen;
  std::erase_if(wanted, [&](const cell_request& each) {
    return each.plugin->program &&
           !seen.insert(copy_name(*each.plugin->program, *each.which)).second;
  });
  return wanted;
}

}  // namespace

std::size_t builds_at_once(const manifest& plugin, const fact_map& facts) {
  const bool builds =
      plugin.program ? std::ranges::any_of(plugin.program->build.arguments,
                                           [](const auto& each) { return !each.names().empty(); })
                     : plugin.kernels && facts.contains("compute_capability");
  if (!builds) return 1;
  std::size_t room = std::min(most_builders, count_in(facts, "host_cores"));
  if (fact_or_empty(facts, "integrated") == "true")
    room = std::min(room, count_in(facts, "memory_mib") / mib_for_each);
  return std::max<std::size_t>(room, 1);
}

worker_client builders::take_one(const manifest& plugin) {
  const auto found = idle_.find(plugin.name);
  if (found == idle_.end()) return {*agent_, plugin};
  return std::move(idle_.extract(found).mapped()).resume(*agent_);
}

std::map<std::string, std::string> builders::build(const std::vector<cell_request>& wanted,
                                                   const fact_map& facts,
                                                   std::set<std::string>& files_sent) {
  const std::vector<cell_request> distinct = distinct_builds(wanted);
  if (distinct.size() < 2) return {};
  const manifest& plugin = *distinct.front().plugin;
  const std::size_t at_once = builds_at_once(plugin, facts);
  if (at_once < 2) return {};
  std::map<std::string, std::string> errors;
  agent_client::parked_worker measuring = agent_->park_worker();
  for (std::size_t first = 0; first < distinct.size(); first += at_once) {
    throw_if_interrupted();
    std::vector<parked_client> busy;
    for (std::size_t i = first; i < std::min(first + at_once, distinct.size()); ++i) {
      worker_client client = take_one(plugin);
      client.send_files(distinct[i], files_sent);
      client.begin_building(distinct[i], facts);
      busy.emplace_back(*agent_, std::move(client));
    }
    for (std::size_t i = 0; i < busy.size(); ++i) {
      const cell_request& asked = distinct[first + i];
      worker_client client = std::move(busy[i]).resume(*agent_);
      const round_outcome outcome = client.await_building(asked);
      if (outcome.facts.contains("compile_error"))
        errors[asked.which->key] = outcome.facts.at("compile_error");
      if (!is_failure(outcome.status))
        idle_.emplace(plugin.name, parked_client(*agent_, std::move(client)));
    }
  }
  agent_->resume_worker(std::move(measuring));
  return errors;
}

}  // namespace gpusweep
