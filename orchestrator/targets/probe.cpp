#include "targets/probe.hpp"

#include "targets/worker_client.hpp"

namespace gpusweep {
namespace {

constexpr std::chrono::seconds longest_queue(30);

void inspect(agent_client& agent, const manifest& plugin, probe_result& found) {
  found.facts = agent.identity();
  agent.check_deployment();
  found.sensors = agent.sense();
  if (!agent.try_lock()) {
    found.state = target_state::busy;
    found.detail = "another gpusweep is using its device";
    return;
  }
  found.hazards = agent.hazards();
  if (!agent.exists(agent.programs().library_of(plugin, agent.where().runs_on)))
    throw environment_error("no GPU can be used: gpusweep was built without the CUDA toolkit");
  const round_outcome opened = worker_client(agent, plugin).open(make_cell(plugin, {}));
  if (opened.status != cell_status::ok) throw environment_error(opened.detail);
  found.facts.insert(opened.facts.begin(), opened.facts.end());
}

}  // namespace

probe_result probe(const target& where, const installation& programs, const manifest& plugin,
                   const notifier& notify) {
  probe_result found;
  found.where = where;
  const auto fail = [&](target_state state, const std::exception& error) {
    found.state = state;
    found.detail = error.what();
  };
  try {
    agent_client agent(where, programs, {after(longest_queue), notify});
    inspect(agent, plugin, found);
  } catch (const queue_error& error) {
    fail(target_state::busy, error);
  } catch (const unreachable_error& error) {
    fail(target_state::unreachable, error);
  } catch (const deployment_error& error) {
    fail(error.missing ? target_state::not_deployed : target_state::stale, error);
  } catch (const environment_error& error) {
    fail(target_state::unusable, error);
  }
  return found;
}

}  // namespace gpusweep
