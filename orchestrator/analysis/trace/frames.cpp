#include "analysis/trace/frames.hpp"

#include <map>

#include "analysis/statistics.hpp"

namespace gpusweep {
namespace {

constexpr double least_coverage = 0.5;  // of the work by count, and of the kernels by time
constexpr double near_best = 0.8;
constexpr double least_of_whole_frame = 0.9;
constexpr double warm_up_ratio = 3;
constexpr std::int64_t least_warm_up_ns = 1'000'000;

// One process's work in the order in which it was asked for. Equal work has the same symbol.
struct work_sequence {
  std::int32_t process = 0;
  std::vector<std::uint32_t> symbols;
  std::vector<std::uint32_t> sizes;      // a digest of each launch's
  std::vector<std::int64_t> asked_ns;    // -1 for work that was queued before the recording began
  std::vector<std::int64_t> ends_ns{0};  // of all the work before each, and then of all
  std::vector<double> kernels_ns{0};     // likewise their summed time
  std::vector<bool> is_kernel;           // for each symbol
  std::int64_t first_start_ns = 0;

  [[nodiscard]] std::size_t asked_before(std::int64_t time_ns) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(asked_ns, time_ns) - asked_ns.begin());
  }

  [[nodiscard]] bool has_most_kernels(std::size_t first, std::size_t end) const {
    return kernels_ns[std::min(end, symbols.size())] - kernels_ns[first] >=
           least_coverage * kernels_ns.back();
  }
};

work_sequence busiest_sequence(const schedule& plan) {
  std::map<std::int32_t, double> busy_ns;
  for (const schedule_step& each : plan.steps) {
    if (each.kind == step_kind::work) busy_ns[each.event->process] += each.duration_ns;
  }
  work_sequence made;
  made.process =
      std::ranges::max_element(busy_ns, {}, [](auto& each) { return each.second; })->first;
  std::map<std::pair<event_kind, const std::string*>, std::uint32_t> symbols;
  std::optional<std::size_t> first_with_call;
  for (const schedule_step& each : plan.steps) {
    const trace_event& work = *each.event;
    if (each.kind != step_kind::work || work.process != made.process) continue;
    const bool is_kernel = work.kind == event_kind::kernel;
    const auto [symbol, is_new] =
        symbols.try_emplace({work.kind, is_kernel ? &work.name.text() : nullptr}, symbols.size());
    if (is_new) made.is_kernel.push_back(is_kernel);
    if (!first_with_call && plan.call_of(each).is_on_host()) first_with_call = made.symbols.size();
    made.symbols.push_back(symbol->second);
    made.asked_ns.push_back(plan.call_of(each).start_ns);
    made.ends_ns.push_back(std::max(made.ends_ns.back(), work.end_ns));
    made.kernels_ns.push_back(made.kernels_ns.back() + (is_kernel ? each.duration_ns : 0));
    made.sizes.push_back(static_cast<std::uint32_t>(work.blocks) * 31 +
                         static_cast<std::uint32_t>(work.threads));
  }
  for (std::size_t i = made.asked_ns.size() - 1; i > 0; --i)
    made.asked_ns[i - 1] = std::min(made.asked_ns[i - 1], made.asked_ns[i]);
  made.first_start_ns = made.asked_ns.front();
  std::fill_n(made.asked_ns.begin(), first_with_call.value_or(0), -1);
  return made;
}

// Frames as the host has them.
struct frame_cuts {
  struct cut {
    std::int64_t time_ns;
    std::size_t work_before;
  };
  std::vector<cut> starts;
  cut end{};
  std::string range;

  [[nodiscard]] std::size_t work_in(std::size_t frame) const {
    return (frame + 1 < starts.size() ? starts[frame + 1] : end).work_before -
           starts[frame].work_before;
  }
};

// The ranges of one name, but for its numbers, that hold the most work. Of those that hold nearly
// as much, the fewest and so the outermost.
std::optional<frame_cuts> by_ranges(const trace& recorded, const work_sequence& work) {
  std::map<std::string, std::vector<time_span>> by_name;
  for (const trace_event& each : recorded.events) {
    if (each.kind != event_kind::range || each.process != work.process ||
        work.asked_before(each.start_ns) == work.asked_before(each.end_ns))
      continue;
    std::string name = each.name.text();
    name.erase(name.find_last_not_of("0123456789#_ ") + 1);
    by_name[name].push_back({each.start_ns, each.end_ns});
  }
  const auto asked_for = static_cast<double>(work.symbols.size() - work.asked_before(0));
  std::optional<frame_cuts> best;
  for (auto& [name, spans] : by_name) {
    std::ranges::sort(spans, {}, [](auto& each) { return std::pair(each.start_ns, -each.end_ns); });
    frame_cuts made{{}, {spans.front().start_ns, 0}, name};
    std::size_t held = 0;
    for (const time_span& each : spans) {
      if (each.start_ns < made.end.time_ns) continue;
      made.starts.push_back({each.start_ns, work.asked_before(each.start_ns)});
      made.end = {each.end_ns, work.asked_before(each.end_ns)};
      held += made.work_in(made.starts.size() - 1);
    }
    const bool repeats = made.starts.size() > 1 || name == "ProfilerStep";
    if (repeats && static_cast<double>(held) >= near_best * asked_for &&
        (!best || made.starts.size() < best->starts.size()))
      best = std::move(made);
  }
  return best;
}

// Places of one symbol that are about evenly spaced.
struct rhythm {
  std::span<const std::size_t> places;
  std::size_t period = 0;

  [[nodiscard]] std::size_t coverage() const { return places.back() - places.front() + period; }
};

std::optional<rhythm> rhythm_of(std::span<const std::size_t> places,
                                const std::vector<std::uint32_t>& symbols) {
  std::vector<double> gaps;
  for (std::size_t i = 1; i < places.size(); ++i)
    gaps.push_back(static_cast<double>(places[i] - places[i - 1]));
  if (gaps.empty()) return std::nullopt;
  const double usual = std::floor(median(gaps));
  const auto is_usual = [&](double gap) { return std::abs(gap - usual) <= usual / 2; };
  if (3 * std::ranges::count_if(gaps, is_usual) < 2 * std::ssize(gaps)) return std::nullopt;
  const auto first = std::ranges::find_if(gaps, is_usual) - gaps.begin();
  auto last = std::ssize(gaps);
  while (!is_usual(gaps[static_cast<std::size_t>(last - 1)])) --last;
  const rhythm made{{places.begin() + first, places.begin() + last + 1},
                    static_cast<std::size_t>(usual)};
  // Any symbol that comes twice is evenly spaced, so what lies around it must repeat too.
  if (made.places.size() > 3) return made;
  const std::size_t shift = made.places[1] - made.places[0];
  std::size_t low = made.places[0];
  std::size_t high = low;
  while (low > 0 && high - low < shift && symbols[low - 1] == symbols[low - 1 + shift]) --low;
  while (high + shift < symbols.size() && high - low < shift &&
         symbols[high] == symbols[high + shift])
    ++high;
  return high - low >= shift ? std::optional(made) : std::nullopt;
}

// A trial launch during the set-up may fall in with the rhythm, but isn't followed by the same
// work.
void leave_out_trial(rhythm& found, const work_sequence& work) {
  const auto is_like_next = [&](std::size_t frame) {
    const auto part_of = [&](const std::vector<std::uint32_t>& all, std::size_t i) {
      return std::span(all).first(found.places[i + 1]).subspan(found.places[i]);
    };
    return std::ranges::equal(part_of(work.symbols, frame), part_of(work.symbols, frame + 1)) &&
           std::ranges::equal(part_of(work.sizes, frame), part_of(work.sizes, frame + 1));
  };
  if (found.places.size() > 3 && !is_like_next(0) && is_like_next(1))
    found.places = found.places.subspan(1);
}

// The longest period among those that cover nearly the most, so that an inner loop is no frame.
std::optional<frame_cuts> by_sequence(const work_sequence& work) {
  constexpr std::size_t most_symbols_tried = 2'000;
  std::vector<std::vector<std::size_t>> places(work.is_kernel.size());
  for (std::size_t i = 0; i < work.symbols.size(); ++i) places[work.symbols[i]].push_back(i);
  std::erase_if(places, [](const auto& each) { return each.size() < 2; });
  places.resize(std::min(places.size(), most_symbols_tried));
  std::vector<rhythm> all;
  for (const auto& each : places) {
    const auto found = rhythm_of(each, work.symbols);
    if (!found) continue;
    // A frame may begin before its symbol.
    const std::size_t first =
        found->places.front() - std::min(found->places.front(), found->period - 1);
    if (work.has_most_kernels(first, found->places.back() + found->period)) all.push_back(*found);
  }
  if (all.empty()) return std::nullopt;
  const auto best = static_cast<double>(std::ranges::max(all, {}, &rhythm::coverage).coverage());
  if (best < least_coverage * static_cast<double>(work.symbols.size())) return std::nullopt;
  std::erase_if(all, [&](const rhythm& each) {
    return static_cast<double>(each.coverage()) < near_best * best;
  });
  // The set-up has copies like a frame's more often than kernels.
  rhythm chosen = std::ranges::max(all, {}, [&](const rhythm& each) {
    return std::pair(each.period, work.is_kernel[work.symbols[each.places.front()]]);
  });
  leave_out_trial(chosen, work);
  // A frame starts where the work before the symbol stops repeating.
  std::size_t lead = 0;
  while (lead + 1 < chosen.period && lead < chosen.places[0] &&
         work.symbols[chosen.places[0] - lead - 1] == work.symbols[chosen.places[1] - lead - 1])
    ++lead;
  frame_cuts made;
  for (const std::size_t each : chosen.places)
    made.starts.push_back({std::max(work.first_start_ns, work.asked_ns[each - lead]), each - lead});
  made.end = {0, std::min(chosen.places.back() - lead + chosen.period, work.symbols.size())};
  if (!work.has_most_kernels(made.starts.front().work_before, made.end.work_before))
    return std::nullopt;
  return made;
}

// A recording may begin or end within a frame, which then has less work than any other.
void leave_out_partial(frame_cuts& cuts) {
  if (cuts.starts.size() < 3) return;
  const std::size_t last = cuts.starts.size() - 1;
  std::size_t least = cuts.work_in(1);
  for (std::size_t i = 2; i < last; ++i) least = std::min(least, cuts.work_in(i));
  const auto is_partial = [&](std::size_t frame) {
    return static_cast<double>(cuts.work_in(frame)) <
           least_of_whole_frame * static_cast<double>(least);
  };
  if (is_partial(last)) {
    cuts.end = cuts.starts.back();
    cuts.starts.pop_back();
  }
  if (is_partial(0)) cuts.starts.erase(cuts.starts.begin());
}

std::size_t warm_up_frames(const repeating_part& part) {
  std::size_t count = 0;
  for (; count + 1 < part.starts_ns.size(); ++count) {
    const std::int64_t own_ns = part.frame(count).length_ns();
    const double later_ns = static_cast<double>(part.span.end_ns - part.starts_ns[count + 1]) /
                            static_cast<double>(part.starts_ns.size() - count - 1);
    if (own_ns < least_warm_up_ns || static_cast<double>(own_ns) < warm_up_ratio * later_ns) break;
  }
  return count;
}

}  // namespace

repeating_part find_repeating_part(const trace& recorded, const schedule& plan) {
  const work_sequence work = busiest_sequence(plan);
  std::optional<frame_cuts> cuts = by_ranges(recorded, work);
  if (!cuts) cuts = by_sequence(work);
  // The device's clock may be behind the host's, so that work seems to end before its call.
  if (!cuts)
    return {{work.first_start_ns, std::max(work.first_start_ns, work.ends_ns.back())}, {}, ""};
  leave_out_partial(*cuts);
  const auto paced_ns = [&](const frame_cuts::cut& at) {
    return std::max(at.time_ns, work.ends_ns[at.work_before]);
  };
  repeating_part made{{0, paced_ns(cuts->end)}, transformed(cuts->starts, paced_ns), cuts->range};
  made.span.end_ns = std::max(made.span.end_ns, made.starts_ns.back());
  const std::size_t warming = warm_up_frames(made);
  made.starts_ns.erase(made.starts_ns.begin(),
                       made.starts_ns.begin() + static_cast<std::ptrdiff_t>(warming));
  made.span.start_ns = cuts->starts[warming].time_ns;
  return made;
}

}  // namespace gpusweep
