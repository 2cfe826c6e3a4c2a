#include "analysis/trace/schedule.hpp"

namespace gpusweep {
namespace {

struct replay {
  std::vector<double> ends_ns;
  double end_ns = 0;

  [[nodiscard]] double ready_ns(const step_link& link) const {
    return (link.from == no_step ? 0 : ends_ns[link.from]) + link.lag_ns;
  }
};

// Streams may overlap freely, except that an engine can't do its work in less time than that takes
// in a row. So a call that returns with all work done also waits for the busiest engine.
replay play(const schedule& plan, const schedule_edit& edit) {
  replay made;
  made.ends_ns.reserve(plan.steps.size());
  std::vector<double> engines_free_ns(plan.engines);
  double all_free_ns = 0;
  std::vector<step_link> links;
  for (step_index i = 0; i < plan.steps.size(); ++i) {
    const schedule_step& step = plan.steps[i];
    if (i > 0 && step.event->process != plan.steps[i - 1].event->process) all_free_ns = 0;
    float duration_ns = step.duration_ns;
    const std::span<const step_link> own = plan.links_of(i);
    links.assign(own.begin(), own.end());
    if (edit) edit(i, duration_ns, links);
    double start_ns = 0;
    double issued_ns = 0;
    bool waits = false;
    for (const step_link& each : links) {
      start_ns = std::max(start_ns, made.ready_ns(each));
      if (each.kind == link_kind::issue) issued_ns = made.ready_ns(each);
      waits = waits || (each.kind == link_kind::awaited && std::isfinite(each.lag_ns));
    }
    if (step.drains && waits) start_ns = std::max(start_ns, all_free_ns);
    if (step.kind == step_kind::work) {
      double& free_ns = engines_free_ns[step.engine];
      free_ns = std::max(free_ns, issued_ns) + step.load * duration_ns;
      all_free_ns = std::max(all_free_ns, free_ns);
    }
    made.ends_ns.push_back(start_ns + duration_ns);
    made.end_ns = std::max({made.end_ns, made.ends_ns.back(), all_free_ns});
  }
  return made;
}

}  // namespace

std::span<const step_link> schedule::links_of(step_index step) const {
  const std::size_t end = step + 1 < steps.size() ? steps[step + 1].first_link : links.size();
  return std::span(links).first(end).subspan(steps[step].first_link);
}

double schedule::end_ns(const schedule_edit& edit) const {
  return play(*this, edit).end_ns;
}

std::vector<const step_link*> schedule::critical_links() const {
  std::vector<const step_link*> found(steps.size());
  if (steps.empty()) return found;
  const replay played = play(*this, {});
  auto at =
      static_cast<step_index>(std::ranges::max_element(played.ends_ns) - played.ends_ns.begin());
  while (at != no_step) {
    const std::span<const step_link> own = links_of(at);
    found[at] = &*std::ranges::max_element(
        own, {}, [&](const step_link& each) { return played.ready_ns(each); });
    at = found[at]->from;
  }
  return found;
}

}  // namespace gpusweep
