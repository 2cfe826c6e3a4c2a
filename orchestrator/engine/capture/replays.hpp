#pragma once

#include <deque>

#include "engine/capture/capture_folder.hpp"
#include "experiment/experiment_file.hpp"
#include "targets/target_connection.hpp"

namespace gpusweep {

// Measures captured launches as `run` would, and stores nothing.
class replays {
 public:
  replays(target_connection& connected, const plugin_catalog& plugins)
      : connected_(&connected), plugins_(&plugins) {}

  // Replays the program's own code on a launch as it was cut, and gives its buffers their roles.
  // Gives why it doesn't do what the program did, or nothing.
  std::string find_roles(taken_launches& one);

  struct replay {
    std::string failure;
    std::string doubt;              // why it is unverified
    std::optional<double> time_us;  // as the tracer saw it in the program
  };

  // `text` is the experiment without its matrix, which would be the file at that path.
  replay of_launch(const std::filesystem::path& path, const std::string& text, std::size_t number,
                   bool is_cold);

 private:
  const experiment& parsed(const std::filesystem::path& path, const std::string& text,
                           const std::string& axes);
  round_outcome measure(const experiment& which, const fact_map& options, const pass* later);

  target_connection* connected_;
  const plugin_catalog* plugins_;
  std::deque<experiment> experiments_;  // the connection knows them by their addresses
};

}  // namespace gpusweep
