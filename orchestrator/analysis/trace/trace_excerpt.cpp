#include "analysis/trace/trace_excerpt.hpp"

#include <fmt/format.h>
#include <cmath>

namespace gpusweep {
namespace {

using event_list = std::vector<const trace_event*>;

template <class Filter>
event_list earliest(const trace& recorded, std::size_t most, Filter counts) {
  event_list all;
  for (const trace_event& each : recorded.events) {
    if (counts(each)) all.push_back(&each);
  }
  const auto end = all.begin() + static_cast<std::ptrdiff_t>(std::min(most, all.size()));
  std::ranges::partial_sort(
      all, end, {}, [](const trace_event* each) { return std::pair(each->start_ns, each); });
  all.erase(end, all.end());
  return all;
}

// A frame whose length is within 5% of the median, and if possible the first such from the middle.
std::size_t typical_frame(const repeating_part& part) {
  std::vector<double> lengths(part.starts_ns.size());
  for (std::size_t i = 0; i < lengths.size(); ++i)
    lengths[i] = static_cast<double>(part.frame(i).length_ns());
  std::vector<double> ordered = lengths;
  const auto middle = ordered.begin() + (std::ssize(ordered) - 1) / 2;
  std::ranges::nth_element(ordered, middle);
  const auto is_typical = [&](double each) { return std::abs(each - *middle) <= *middle / 20; };
  const auto later =
      std::find_if(lengths.begin() + std::ssize(lengths) / 2, lengths.end(), is_typical);
  return static_cast<std::size_t>(
      (later != lengths.end() ? later : std::ranges::find(lengths, *middle)) - lengths.begin());
}

trace_event phase_of_frame(const repeating_part& part, std::size_t frame) {
  return {event_kind::phase, fmt::format("frame {} of {}", frame + 1, part.starts_ns.size()),
          part.frame(frame).start_ns, part.frame(frame).end_ns};
}

}  // namespace

trace excerpt_of(const trace& recorded, const repeating_part& main_part, std::size_t most_events) {
  const bool repeats = !main_part.starts_ns.empty();
  const trace_event main_phase(event_kind::phase, repeats ? "the repeating part" : "all the work",
                               main_part.span.start_ns, main_part.span.end_ns);
  std::vector<trace_event> phases;
  if (repeats) phases.push_back(phase_of_frame(main_part, typical_frame(main_part)));
  if (main_phase.duration_ns() > 0) phases.push_back(main_phase);
  trace made{{}, recorded.failure};
  if (recorded.events.size() <= most_events) {
    made.events = recorded.events;
    made.events.insert(made.events.end(), phases.begin(), phases.end());
    return made;
  }
  trace_event shown = phases.empty() ? main_phase : phases.front();
  event_list kept = earliest(recorded, most_events + 1,
                             [&](const trace_event& each) { return each.end_ns > shown.start_ns; });
  if (kept.size() > most_events) {
    if (const std::int64_t end_ns = kept.back()->start_ns; end_ns < shown.end_ns) {
      shown.end_ns = std::max(shown.start_ns, end_ns);
      shown.name = "the start of " + shown.name.text();
    }
    kept.pop_back();
  }
  if (!phases.empty()) made.events.push_back(shown);
  for (const trace_event* each : kept) made.events.push_back(*each);
  return made;
}

}  // namespace gpusweep
