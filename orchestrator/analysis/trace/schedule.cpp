#include "analysis/trace/schedule.hpp"

#include <map>

namespace gpusweep {
namespace {

struct replay {
  std::vector<double> ends_ns;
  double end_ns = 0;

  [[nodiscard]] double ready_ns(const step_link& link) const {
    return (link.from == no_step ? 0 : ends_ns[link.from]) + link.lag_ns;
  }
};

// An engine can't do its work in less time than that takes in a row.
struct engine_queues {
  std::vector<double> free_ns;
  double all_free_ns = 0;

  void add(const schedule_step& work, double issued_ns, double duration_ns) {
    free_ns.resize(std::max<std::size_t>(free_ns.size(), work.engine + 1));
    free_ns[work.engine] = std::max(free_ns[work.engine], issued_ns) + work.load * duration_ns;
    all_free_ns = std::max(all_free_ns, free_ns[work.engine]);
  }
};

// Streams may overlap freely but for their engines. So a call that returns with all work done also
// waits for the busiest engine, though only with its own thread's work: after a fix, that of
// another thread may come later.
replay play(const schedule& plan, const schedule_edit& edit) {
  replay made;
  made.ends_ns.reserve(plan.steps.size());
  engine_queues of_all;
  std::map<std::int64_t, engine_queues> by_thread;
  std::vector<step_link> links;
  for (step_index i = 0; i < plan.steps.size(); ++i) {
    const schedule_step& step = plan.steps[i];
    if (i > 0 && step.event->process != plan.steps[i - 1].event->process) by_thread.clear();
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
    if (step.drains && waits)
      start_ns = std::max(start_ns, by_thread[plan.call_of(step).thread].all_free_ns);
    if (step.kind == step_kind::work) {
      of_all.add(step, issued_ns, duration_ns);
      by_thread[plan.call_of(step).thread].add(step, issued_ns, duration_ns);
    }
    made.ends_ns.push_back(start_ns + duration_ns);
    made.end_ns = std::max({made.end_ns, made.ends_ns.back(), of_all.all_free_ns});
  }
  return made;
}

step_index last_child_in(const schedule& plan, const replay& played) {
  if (plan.ends_of_children.empty()) return no_step;
  return std::ranges::max(plan.ends_of_children, {},
                          [&](step_index each) { return played.ends_ns[each]; });
}

}  // namespace

std::span<const step_link> schedule::links_of(step_index step) const {
  const std::size_t end = step + 1 < steps.size() ? steps[step + 1].first_link : links.size();
  return std::span(links).first(end).subspan(steps[step].first_link);
}

double schedule::end_ns(const schedule_edit& edit) const {
  const replay played = play(*this, edit);
  const step_index child = last_child_in(*this, played);
  return played.end_ns + (child != no_step ? played.ends_ns[child] : 0);
}

std::vector<const step_link*> schedule::critical_links() const {
  std::vector<const step_link*> found(steps.size());
  if (steps.empty()) return found;
  const replay played = play(*this, {});
  const auto last =
      static_cast<step_index>(std::ranges::max_element(played.ends_ns) - played.ends_ns.begin());
  for (step_index at : {last, last_child_in(*this, played)}) {
    for (; at != no_step; at = found[at]->from) {
      found[at] = &*std::ranges::max_element(
          links_of(at), {}, [&](const step_link& each) { return played.ready_ns(each); });
    }
  }
  return found;
}

}  // namespace gpusweep
