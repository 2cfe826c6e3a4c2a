#pragma once

#include <cstdint>
#include <deque>
#include <string_view>
#include <vector>

#include "model/instruments.hpp"

namespace gpusweep {

// A further look at a cell whose round was ok. It follows all of a worker's timed rounds, because
// an instrument may slow its process for good. The SDK's observer of the same name takes it.
struct pass {
  enum class extent : std::uint8_t { never, on_request, once, each_cell, last_round, each_round };

  enum class product : std::uint8_t {
    metrics,         // those that name the pass
    chosen_metrics,  // likewise, and its switch may be a list of them
    records,         // an attachment of its own name, or facts about the run
    check,           // a wrong result fails the cell, as does any failure if the file asks for it
    finding          // its outcome is only for the scheduler that asked
  };

  // Even idle workers are in the way of one that needs the device alone.
  enum class need : std::uint8_t { nothing, cupti, device_alone };

  std::string_view name;         // also its switch under `measure:`
  std::string_view description;  // of that switch
  std::string_view gives;        // for warnings
  product leaves = product::metrics;
  need needs = need::nothing;
  extent taken = extent::each_round;  // where the file switches it on

  // Where the file doesn't mention it. Its observer then lacks the option `stated`, and may pass
  // over a cell.
  extent unstated = extent::never;

  // If set, it is of use only to a plugin with a metric of that name.
  std::string_view serves{};  // NOLINT(readability-redundant-member-init): so it may be left out

  // Those that it gives any plugin once it is switched on. A manifest may declare others.
  std::span<const instrument_metric> metrics{};  // NOLINT(readability-redundant-member-init)

  [[nodiscard]] constexpr bool is_default() const { return unstated > extent::on_request; }
  [[nodiscard]] constexpr bool has_metrics() const { return leaves <= product::chosen_metrics; }
};

// In the order in which they are taken. Tracing adds code to a kernel, which must not be counted.
std::deque<pass>& all_passes();

// Of all the passes.
std::vector<instrument_metric> instrument_metrics();

// It holds a cell's outputs against its baseline's, before all the others, and has no switch.
inline constexpr pass output_comparison{.name = "outputs",
                                        .description = "",
                                        .gives = "",
                                        .leaves = pass::product::finding,
                                        .unstated = pass::extent::on_request};

}  // namespace gpusweep
