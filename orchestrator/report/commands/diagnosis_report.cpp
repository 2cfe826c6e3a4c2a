#include "report/commands/diagnosis_report.hpp"

#include <fmt/format.h>

#include "explain/trace/diagnose.hpp"
#include "model/readable.hpp"

namespace gpusweep {
namespace {

constexpr std::size_t most_kernel_rows = 10;
constexpr std::size_t most_sizes_shown = 3;

std::string time_text(double time_us) {
  return readable(time_us, "us");
}

std::string share_text(double part, double whole) {
  return fmt::format("{:.1f}%", whole > 0 ? 100 * part / whole : 0);
}

std::string size_text(const launch_size& size) {
  if (size.blocks == 0) return "";
  return size.threads > 0 ? fmt::format("{} x {}", size.blocks, size.threads)
                          : std::to_string(size.blocks);
}

std::string sizes_text(const kernel_total& kernel) {
  std::vector<std::string> parts;
  for (const launch_size& each : kernel.sizes) {
    if (parts.size() == most_sizes_shown) {
      parts.push_back(counted(kernel.sizes.size() - most_sizes_shown, "other size"));
      break;
    }
    if (each.blocks > 0) parts.push_back(fmt::format("{} of {}", each.launches, size_text(each)));
  }
  return join(parts, ", ");
}

std::string frames_text(const diagnosis& found) {
  if (found.frames == 0) return "No part of the program repeats.";
  return fmt::format("The repeating part has {} of {}{}{}.",
                     counted(static_cast<std::size_t>(found.frames), "frame"),
                     time_text(found.in_frames.total_us() / static_cast<double>(found.frames)),
                     found.frames > 1 ? " on average" : "",
                     found.frame_range.empty() ? "" : ", which it calls " + found.frame_range);
}

table rows_for_programs(const diagnosis& found) {
  table rows{
      {"rule", "place", "count", "time", "at_most", "gain", "ci_low", "ci_high", "finding", "fix"},
      {}};
  for (const program_finding& each : found.findings) {
    const auto of_gain = [&](double measured_gain::* figure) {
      return each.gain ? field(*each.gain.*figure) : field();
    };
    rows.rows.push_back({name_of(each.rule), each.place, each.count, each.time_us,
                         maybe(each.at_most_us), of_gain(&measured_gain::time_us),
                         of_gain(&measured_gain::low_us), of_gain(&measured_gain::high_us),
                         maybe(each.seen_and_tried()), maybe(fix_and_study(each))});
  }
  const auto add = [&](const char* rule, const std::string& place, field count, double time_us,
                       const std::string& seen) {
    rows.rows.push_back({rule, place, std::move(count), time_us, field(), field(), field(), field(),
                         maybe(seen), field()});
  };
  for (const call_total& each : found.calls)
    add("calls", name_of_calls(each.group), each.count, each.time_us, "");
  if (!found.has_trace) return rows;
  for (const std::string& name : all_names<time_share>()) {
    const time_share share = *find_named<time_share>(name);
    add("time", name, {}, found.whole[share],
        share == time_share::idle && !found.kernels.empty() ? frames_text(found) : "");
  }
  for (const kernel_total& each : found.kernels)
    add("kernel", each.name, each.launches, each.time_us, sizes_text(each));
  return rows;
}

void print_calls(std::ostream& out, const std::vector<call_total>& calls, format style) {
  print_heading(out, "The host's calls", style);
  table rows{{"what", "calls", "time", "each"}, {}};
  for (const call_total& each : calls) {
    rows.rows.push_back({name_of_calls(each.group), each.count, time_text(each.time_us),
                         time_text(each.time_us / static_cast<double>(each.count))});
  }
  print_table(out, rows, style);
}

void print_shares(std::ostream& out, const diagnosis& found, format style) {
  print_heading(out, "Where the time goes", style);
  table rows{{"what", "time", "share", "in a frame", "of a frame"}, {}};
  const auto add = [&](const std::string& name, double whole_us, double in_frames_us,
                       bool repeats) {
    rows.rows.push_back({name, time_text(whole_us), share_text(whole_us, found.whole.total_us()),
                         field(), field()});
    if (!repeats || found.frames == 0) return;
    rows.rows.back()[3] = time_text(in_frames_us / static_cast<double>(found.frames));
    rows.rows.back()[4] = share_text(in_frames_us, found.in_frames.total_us());
  };
  for (const std::string& name : all_names<time_share>()) {
    const time_share share = *find_named<time_share>(name);
    add(name, found.whole[share], found.in_frames[share],
        share != time_share::start_up && share != time_share::exit);
  }
  add("all", found.whole.total_us(), found.in_frames.total_us(), true);
  drop_empty_columns(rows);
  print_table(out, rows, style);
  print_note(out, frames_text(found), style);
}

void print_kernels(std::ostream& out, const std::vector<kernel_total>& kernels, format style) {
  if (kernels.empty()) return;
  double all_us = 0;
  for (const kernel_total& each : kernels) all_us += each.time_us;
  print_heading(out, "Kernels", style);
  table rows{{"time", "share", "launches", "each", "blocks x threads", "kernel"}, {}};
  for (const kernel_total& each :
       std::span(kernels).first(std::min(kernels.size(), most_kernel_rows))) {
    const std::string others =
        each.sizes.size() > 1 ? fmt::format(" and {} more", each.sizes.size() - 1) : "";
    rows.rows.push_back({time_text(each.time_us), share_text(each.time_us, all_us), each.launches,
                         time_text(each.time_us / static_cast<double>(each.launches)),
                         size_text(each.sizes.front()) + others, each.name});
  }
  print_table(out, rows, style);
  if (kernels.size() > most_kernel_rows) {
    print_note(
        out, fmt::format("and {} more, which --format csv has", kernels.size() - most_kernel_rows),
        style);
  }
}

std::string without_causes(const time_shares& main_part) {
  if (main_part[time_share::kernels] > 0.9 * main_part.total_us())
    return "There is nothing to win outside the kernels, which keep the device busy.";
  if (main_part[time_share::copies] > 0.5 * main_part.total_us()) {
    return "No rule finds 3% or more to win. Most of the time goes to copies, so move fewer bytes, "
           "or move them while kernels run.";
  }
  if (main_part[time_share::idle] > 0.2 * main_part.total_us()) {
    return fmt::format(
        "The device is idle for {} of the time, and no rule explains it. See the timeline.",
        share_text(main_part[time_share::idle], main_part.total_us()));
  }
  return "No rule finds 3% or more to win.";
}

void print_findings(std::ostream& out, const diagnosis& found, format style) {
  print_heading(out, "Causes", style);
  const auto wins = [](const program_finding& each) { return each.at_most_us.value_or(1) > 0; };
  if (std::ranges::none_of(found.findings, wins)) {
    print_note(out,
               found.has_trace
                   ? without_causes(found.in_frames)
                   : "Without a trace, only a change that is seen to win shows a cause.",
               style);
  }
  int number = 0;
  for (const program_finding& each : found.findings) {
    if (number > 0 && style == format::table) out << '\n';
    print_note(out, fmt::format("{}. {}: {}", ++number, name_of(each.rule), headline_of(each)),
               style);
    for (const std::string& text : {each.seen, each.tried, fix_and_study(each)}) {
      if (!text.empty()) print_note(out, "   " + text, style);
    }
  }
}

}  // namespace

void print_diagnosis(std::ostream& out, const diagnosis& found, format style) {
  if (!is_for_people(style)) {
    print_table(out, rows_for_programs(found), style);
    return;
  }
  for (const std::string& each : found.notes) print_note(out, each, style);
  if (found.kernels.empty() && found.whole[time_share::copies] == 0 && found.calls.empty()) return;
  if (found.has_trace) {
    print_shares(out, found, style);
    print_kernels(out, found.kernels, style);
  } else {
    print_calls(out, found.calls, style);
  }
  print_findings(out, found, style);
}

}  // namespace gpusweep
