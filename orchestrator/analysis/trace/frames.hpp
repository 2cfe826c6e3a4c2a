#pragma once

#include "analysis/trace/schedule.hpp"

namespace gpusweep {

// The part of a program that repeats, such as a camera's frames or a model's training steps.
struct repeating_part {
  // From the host's start of the first frame until the last one's work ends. Without frames, it is
  // from the first call for work until the last work ends.
  time_span span;

  // A frame starts once the host has begun it and all earlier work has ended, so a host that runs
  // ahead changes no frame's length. Empty without a repeating part.
  std::vector<std::int64_t> starts_ns;
  std::string range;  // the name of the program's own ranges, if they show it

  [[nodiscard]] time_span frame(std::size_t number) const {
    return {starts_ns[number], number + 1 < starts_ns.size() ? starts_ns[number + 1] : span.end_ns};
  }
  [[nodiscard]] time_span all_frames() const {
    return {starts_ns.empty() ? span.start_ns : starts_ns.front(), span.end_ns};
  }
};

// The schedule must have some work. First frames that are far slower than the rest are left out.
repeating_part find_repeating_part(const trace& recorded, const schedule& plan);

}  // namespace gpusweep
