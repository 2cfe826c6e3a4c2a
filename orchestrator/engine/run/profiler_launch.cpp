#include "engine/run/profiler_launch.hpp"

#include "engine/target_programs.hpp"
#include "targets/target_connection.hpp"

namespace gpusweep {

std::string launch_for_profiler(const target& where, const experiment& planned, const cell& which,
                                const notifier& notify) {
  const std::vector<manifest_ptr> plugins{planned.plugin};
  target_connection connected(where, programs_of(where, plugins), {std::nullopt, notify},
                              [](const fact_map& /*facts*/) {});
  connected.expect_profiler();
  // A profiler replays a kernel dozens of times, and a debugger waits for its user.
  measure_settings settings = planned.info.measure;
  settings.timeout = std::chrono::hours(24);
  const pass launch{.name = "launch", .description = "", .gives = ""};
  const round_outcome outcome =
      connected.measure({planned.plugin.get(), &settings, &which, 1, 0, &launch});
  connected.close();
  return outcome.status == cell_status::ok ? "" : name_of(outcome.status) + ": " + outcome.detail;
}

}  // namespace gpusweep
