#include "targets/builders.hpp"

#include <fmt/format.h>
#include <utility>

#include "base/system/interrupt.hpp"

namespace gpusweep {
namespace {

constexpr std::size_t most_builders = 8;

// Then those cells are measured, so that a long run shows and stores its progress.
constexpr std::size_t most_builds_in_a_row = 128;

// A compiler needs about half of this.
constexpr std::size_t gib_for_each = 2;

std::size_t count_in(const fact_map& facts, const std::string& name) {
  const std::string text = fact_or_empty(facts, name);
  return is_digits(text) ? std::stoul(text.substr(0, 9)) : 0;
}

}  // namespace

std::size_t builds_at_once(const manifest& plugin, const fact_map& facts) {
  using build_kind = subject_spec::build_kind;
  const build_kind kind = plugin.subject->builds();
  if (kind == build_kind::none_or_one ||
      (kind == build_kind::for_the_device && !facts.contains("compute_capability")))
    return 1;
  const std::size_t room = count_in(facts, "host_memory_gib") / gib_for_each;
  return std::clamp<std::size_t>(std::min(room, count_in(facts, "host_cores")), 1, most_builders);
}

worker_client builders::take_one(const manifest& plugin) {
  const auto found = idle_.find(plugin.name);
  if (found == idle_.end()) return {*agent_, plugin};
  return std::move(idle_.extract(found).mapped()).resume(*agent_);
}

void builders::expect(const std::vector<cell_request>& coming, bool stay) {
  stay_ = stay;
  waiting_.clear();
  errors_.clear();
  for (const cell_request& each : coming) {
    const std::string name = each.plugin->subject->build_name(*each.which);
    if (!name.empty() && known_builds_.insert(name).second) waiting_.push_back(each);
  }
}

std::optional<std::string> builders::prepare(const cell_request& next, const fact_map& facts) {
  if (!waiting_.empty() && waiting_.front().which == next.which) {
    const std::size_t at_once = std::min(builds_at_once(*next.plugin, facts), waiting_.size());
    if (at_once > 1) {
      build(std::min(most_builds_in_a_row, waiting_.size()), at_once, facts);
    } else {
      waiting_.pop_front();
    }
  }
  auto error = errors_.extract(next.which);
  return error ? std::optional(std::move(error.mapped())) : std::nullopt;
}

void builders::build(std::size_t count, std::size_t at_once, const fact_map& facts) {
  agent_client::parked_worker measuring = agent_->park_worker();
  std::deque<parked_client> busy;
  for (std::size_t left = count; left > 0; --left) {
    throw_if_interrupted();
    while (busy.size() < std::min(at_once, left)) {
      const cell_request& asked = waiting_[busy.size()];
      worker_client client = take_one(*asked.plugin);
      client.send_files(asked, *files_sent_);
      client.begin_building(asked, facts);
      busy.emplace_back(*agent_, std::move(client));
    }
    await(waiting_.front(), std::move(busy.front()));
    waiting_.pop_front();
    busy.pop_front();
  }
  if (!stay_) {
    for (const auto& [plugin, each] : std::exchange(idle_, {})) agent_->drop_worker(each.place);
    agent_->reap();
  }
  agent_->resume_worker(std::move(measuring));
}

void builders::await(const cell_request& asked, parked_client busy) {
  worker_client client = std::move(busy).resume(*agent_);
  const round_outcome outcome = client.await_building(asked);
  if (outcome.facts.contains("compile_error"))
    errors_[asked.which] = outcome.facts.at("compile_error");
  if (!is_failure(outcome.status))
    idle_.emplace(asked.plugin->name, parked_client(*agent_, std::move(client)));
}

}  // namespace gpusweep
