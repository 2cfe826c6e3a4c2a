#include "explain/trace/traced_program.hpp"

#include <fmt/format.h>
#include <unordered_set>

#include "analysis/trace/schedule_builder.hpp"
#include "model/readable.hpp"

namespace gpusweep {
namespace {

// Those with a tenth of the time or more, the most first, and at least one.
std::vector<std::string> leading_among(
    const std::unordered_map<const std::string*, double>& times) {
  constexpr std::size_t most_named = 3;
  std::vector<std::pair<double, std::string>> all;
  double total = 0;
  for (const auto& [text, time] : times) {
    all.emplace_back(-time, *text);
    total += time;
  }
  std::ranges::sort(all);
  std::vector<std::string> named;
  for (const auto& [less, text] : all) {
    if (named.empty() || (named.size() < most_named && -less >= total / 10)) named.push_back(text);
  }
  return named;
}

// Where the trace doesn't say, a large device gives the least load, and so the most to win.
double device_threads_of(const fact_map& facts) {
  const auto fact = [&](const char* name, double otherwise) {
    const double value = std::strtod(fact_or_empty(facts, name).c_str(), nullptr);
    return value >= 1 ? value : otherwise;
  };
  return fact("sm_count", 192) * fact("threads_per_sm", 2048);
}

std::vector<time_span> migrations_in(const trace& recorded) {
  std::vector<time_span> spans;
  for (const trace_event& each : recorded.events) {
    if (each.kind == event_kind::migration) spans.push_back({each.start_ns, each.end_ns});
  }
  return spans;
}

}  // namespace

float longest_staging_ns(const trace_event& work) {
  constexpr std::int64_t slowest_bytes_per_ns = 4;
  if (work.memory != host_memory::pageable) return longest_plain_call_ns;
  return longest_plain_call_ns +
         static_cast<float>(std::max(work.duration_ns(), work.bytes / slowest_bytes_per_ns));
}

void call_tally::add(const trace_event& call, double time_ns) {
  ++count_;
  time_ns_ += time_ns;
  by_place_[&(call.place.empty() ? call.name : call.place).text()] += time_ns;
  by_function_[&call.name.text()] += time_ns;
}

std::string call_tally::time_text() const {
  return duration_in_words(time_ns_);
}

std::string call_tally::calls_text() const {
  std::vector<std::string> named = leading_among(by_function_);
  const bool has_others = named.size() < by_function_.size();
  const std::string last = named.back();
  named.pop_back();
  return fmt::format("{} call{} {}of {}", grouped(count_), count_ == 1 ? "" : "s",
                     has_others ? "mostly " : "",
                     named.empty() ? last : join(named, ", ") + " and " + last);
}

program_finding call_tally::finding(program_rule rule, std::optional<double> at_most_ns,
                                    std::string seen, std::string fix) const {
  std::vector<std::string> places = leading_among(by_place_);
  program_finding made{rule, places.at(0),    count_,        time_ns_ / 1e3,
                       {},   std::move(seen), std::move(fix)};
  if (at_most_ns) made.at_most_us = *at_most_ns / 1e3;
  places.erase(places.begin());
  std::erase_if(places, [&](const std::string& each) {
    return by_function_.contains(&interned_text(each).text());
  });
  if (!places.empty()) made.seen += fmt::format(" Others are at {}.", join(places, " and at "));
  return made;
}

traced_program::traced_program(const trace& whole, const fact_map& facts)
    : recorded(&whole),
      plan(schedule_of(whole, device_threads_of(facts))),
      main_part(find_repeating_part(whole, plan)),
      end_ns(plan.end_ns()),
      moving_pages(migrations_in(whole)) {
  std::unordered_set<const std::string*> functions;
  std::vector<time_span> kernels;
  for (const trace_event& each : whole.events) {
    if (each.is_on_host() && functions.insert(&each.name.text()).second)
      roles_.insert(role_of_call(each.name.text()));
    if (each.kind == event_kind::kernel) kernels.push_back({each.start_ns, each.end_ns});
  }
  for_each(step_kind::call, [&](step_index index, const schedule_step& step) {
    if (step.role == call_role::host_function) host_functions_.push_back(index);
  });
  kernels_ns_ = static_cast<double>(
      interval_set(std::move(kernels)).covered_ns({0, std::numeric_limits<std::int64_t>::max()}));
}

double traced_program::gain_ns(const schedule_edit& edit) const {
  return std::max(0.0, end_ns - plan.end_ns(edit));
}

bool traced_program::is_spent_on_faults(step_index step, const step_link& gap) const {
  if (plan.steps[step].kind != step_kind::call || gap.from == no_step || gap.lag_ns <= 0)
    return false;
  const time_span between{plan.call_of(plan.steps[gap.from]).end_ns,
                          plan.steps[step].event->start_ns};
  return static_cast<float>(moving_pages.covered_ns(between)) > gap.lag_ns / 20;
}

step_index traced_program::host_function_before(step_index step, const step_link& gap) const {
  const auto next = std::ranges::upper_bound(host_functions_, gap.from);
  const bool is_between =
      gap.kind == link_kind::stream_order && next != host_functions_.end() && *next < step;
  return is_between ? *next : no_step;
}

bool traced_program::matters(double time_ns) const {
  constexpr double least_share = 0.03;
  constexpr double least_ns = 100'000;
  return time_ns >=
         std::max(
             least_ns,
             least_share * std::max(kernels_ns_, static_cast<double>(main_part.span.length_ns())));
}

void drop_links(std::span<step_link> links, link_kind kind) {
  for (step_link& each : links) {
    if (each.kind == kind) each.drop();
  }
}

std::string duration_in_words(double time_ns) {
  return readable(time_ns / 1e3, "us");
}

std::string grouped(std::int64_t number) {
  std::string text = std::to_string(number);
  for (auto at = std::ssize(text) - 3; at > (number < 0 ? 1 : 0); at -= 3)
    text.insert(text.begin() + at, ',');
  return text;
}

}  // namespace gpusweep
