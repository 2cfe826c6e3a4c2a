#include <fmt/format.h>

#include "explain/rules.hpp"

namespace gpusweep::rules {

outcome default_stream(const experiment_results& cells) {
  const auto is_fenced = [](const measured_cell& each) {
    return each.number("streams") > 1 && each.is("event", {"default_stream"}) &&
           each.is("stream_kind", {"blocking", "per_thread"});
  };
  const auto is_free = [&](const measured_cell& each) { return !is_fenced(each); };
  finding made{
      "default_stream",
      "",
      "An event on the default stream waits for every blocking stream, and they all wait for it.",
      "Record events on the kernel's own stream, or create the streams with cudaStreamNonBlocking.",
      {}};
  if (const auto cured =
          cells.strongest({"event", "stream_kind"}, is_fenced, is_free, "makespan", 1.3)) {
    made.seen = fmt::format(
        "With an event on the default stream, {} blocking streams take {} as long: {} instead of "
        "{}.",
        cured->greater->text("streams"), cured->times(), cured->greater_text(),
        cured->lesser_text());
    made.proof = {cured->proof};
    return made;
  }
  const auto is_serial = [&](const measured_cell& each) {
    return is_fenced(each) && each.value("speedup").value_or(2) < 1.15;
  };
  const measured_cell* alone = cells.uncontrolled({"event", "stream_kind"}, is_serial, is_free);
  if (alone == nullptr) return std::nullopt;
  made.seen =
      fmt::format("{} streams are no faster than one after another.", alone->text("streams"));
  made.proof = {figure_of(*alone, "speedup")};
  made.axis_to_add = "event: [default_stream, own_stream]";
  return made;
}

outcome pageable_copies(const experiment_results& cells) {
  const auto is_serial = [](const measured_cell& each) {
    return each.is("memory", {"pageable"}) && each.number("streams") > 1 &&
           each.value("copy_overlap").value_or(100) < 25;
  };
  const cell_choice is_pinned = with("memory", {"pinned", "registered"});
  const auto cured = cells.strongest({"memory"}, is_serial, is_pinned, "makespan", 1.2);
  const measured_cell* suspect =
      cured ? cured->greater : cells.uncontrolled({"memory"}, is_serial, is_pinned);
  if (suspect == nullptr || (cured && cured->lesser->value("copy_overlap").value_or(0) < 25))
    return std::nullopt;
  finding made{"pageable_copies",
               fmt::format("Copies from pageable memory overlap a kernel {:.0f}% of the time.",
                           *suspect->value("copy_overlap")),
               "cudaMemcpyAsync stages pageable memory through the driver's own buffer, and holds "
               "up the host meanwhile.",
               "Use pinned host memory.",
               {figure_of(*suspect, "copy_overlap")},
               "memory: [pageable, pinned]"};
  if (!cured) return made;
  made.advice = fmt::format("Use pinned host memory: {} becomes {}.", cured->greater_text(),
                            cured->lesser_text());
  made.proof = {cured->proof, figure_of(*suspect, "copy_overlap"),
                figure_of(*cured->lesser, "copy_overlap")};
  made.axis_to_add.clear();
  return made;
}

outcome concurrency_limit(const experiment_results& cells) {
  const double limit = cells.fact("concurrent_kernels");
  const auto is_beyond = [&](const measured_cell& each) {
    return each.number("streams") > limit && each.value("peak_concurrency") == limit;
  };
  const auto is_at_limit = [&](const measured_cell& each) {
    return each.number("streams") == limit;
  };
  const auto beyond = std::ranges::find_if(cells.cells(), is_beyond);
  if (limit == 0 || beyond == cells.cells().end()) return std::nullopt;
  const auto step = cells.strongest({"streams"}, is_beyond, is_at_limit, "makespan", 1.2);
  const measured_cell& suspect = step ? *step->greater : *beyond;
  finding made{
      "concurrency_limit",
      fmt::format(
          "Of {} kernels, {:.0f} run at once{}.", suspect.text("streams"), limit,
          step ? fmt::format(", and they take {} as long as {:.0f} do", step->times(), limit) : ""),
      fmt::format("The device runs at most {:.0f} kernels at once, however small. The rest wait "
                  "for a second wave.",
                  limit),
      "Put the work of several streams into the blocks of one kernel.",
      {figure_of(suspect, "peak_concurrency")}};
  if (step) made.proof.insert(made.proof.begin(), step->proof);
  if (std::ranges::none_of(cells.cells(), is_at_limit))
    made.axis_to_add = fmt::format("streams: [{:.0f}, {}]", limit, suspect.text("streams"));
  return made;
}

}  // namespace gpusweep::rules
