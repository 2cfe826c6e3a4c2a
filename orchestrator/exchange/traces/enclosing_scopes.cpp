#include "exchange/traces/enclosing_scopes.hpp"

#include <numeric>
#include <tuple>

namespace gpusweep::traces {
namespace {

// Deeper scopes come only from ranges that were never closed, and would take quadratic time.
constexpr int deepest_scope = 1000;

// Times may be rounded to microseconds, so that a span seems to outlast the one that holds it.
template <class Span>
std::int64_t middle_of(const Span& span) {
  return std::midpoint(span.start_ns, span.end_ns);
}

}  // namespace

void enclosing_scopes::add(scope_role role, const trace_event& span) {
  const auto count = static_cast<std::uint32_t>(threads_.size());
  const std::uint32_t thread =
      threads_.try_emplace({span.process, span.thread}, count).first->second;
  scopes_.add({span.start_ns, span.end_ns, span.name, thread, added_++, none, role});
}

void enclosing_scopes::nest(std::vector<scope>& all) {
  std::ranges::sort(all, {}, [](const scope& each) {
    return std::tuple(each.thread, each.start_ns, -each.end_ns, each.role, each.order);
  });
  for (std::uint32_t i = 1; i < all.size(); ++i) {
    std::uint32_t outer = all[i - 1].thread == all[i].thread ? i - 1 : none;
    while (outer != none && all[outer].end_ns < middle_of(all[i])) outer = all[outer].parent;
    all[i].parent = outer;
  }
}

interned_text enclosing_scopes::place_at(const std::vector<scope>& all, std::uint32_t thread,
                                         std::int64_t ns) {
  const auto after = std::ranges::upper_bound(
      all, std::pair(thread, ns), {},
      [](const scope& each) { return std::pair(each.thread, each.start_ns); });
  if (after == all.begin() || std::prev(after)->thread != thread) return {};
  interned_text location;
  interned_text operation;
  auto at = static_cast<std::uint32_t>(after - all.begin() - 1);
  for (int depth = 0; at != none && location.empty() && depth < deepest_scope; ++depth) {
    const scope& each = all[at];
    if (each.end_ns >= ns) (each.role == scope_role::location ? location : operation) = each.name;
    at = each.parent;
  }
  if (location.empty() || operation.empty()) return location.empty() ? operation : location;
  interned_text& both = joined_[{&location.text(), &operation.text()}];
  if (both.empty()) both = location.text() + ", " + operation.text();
  return both;
}

void enclosing_scopes::place_calls(std::vector<trace_event>& events) && {
  std::vector<scope> all = scopes_.take();
  nest(all);
  for (trace_event& each : events) {
    if (!each.is_on_host() || !each.place.empty() || middle_of(each) >= scopes_.cut_ns()) continue;
    if (const auto thread = threads_.find({each.process, each.thread}); thread != threads_.end())
      each.place = place_at(all, thread->second, middle_of(each));
  }
}

}  // namespace gpusweep::traces
