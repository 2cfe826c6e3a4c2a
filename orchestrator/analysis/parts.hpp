#pragma once

#include <string>
#include <vector>

#include "model/results/run.hpp"

// How a cell's time divides among its stages or kernels.
namespace gpusweep {

// Of a part that is launched several times: the times of all those launches, added up.
inline constexpr std::string_view summed_time_metric = "summed_time";

// A traced program's copies by their direction, and its waits by what they wait for.
inline constexpr std::string_view copy_time_metric = "traced_copy_time";
inline constexpr std::string_view wait_time_metric = "traced_wait_time";

struct part_time {
  std::string whole;  // the metric, such as traced_time
  std::string part;
  double total_us;  // of all its launches, or a change in that
};

// The parts of those times that the cell has as a whole too, the longest first. So the benchmarks
// of a suite, which add up to nothing, aren't among them. Empty if a part has only the time of
// one of its several launches.
std::vector<part_time> part_times_of(const cell_record& cell);

// How much longer each part takes in `after`, from the most to the least. A part that only one cell
// has takes no time in the other. Empty unless both have parts.
std::vector<part_time> part_changes(const cell_record& before, const cell_record& after);

// The same, with a traced program's copies. A wait grows with the work that it waits for, so it is
// among them only if it has changed over twice as much as all that work.
std::vector<part_time> changes_with_copies_and_waits(const cell_record& before,
                                                     const cell_record& after);

}  // namespace gpusweep
