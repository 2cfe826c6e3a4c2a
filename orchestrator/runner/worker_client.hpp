#pragma once

#include <filesystem>

#include "model/cell.hpp"
#include "model/measure_settings.hpp"
#include "model/round_outcome.hpp"
#include "model/target.hpp"
#include "runner/child_process.hpp"
#include "runner/reply_reader.hpp"

namespace gpusweep {

std::filesystem::path library_of(const manifest& plugin, backend runs_on);

// One worker process with one plugin loaded. Whatever the plugin does comes back as an outcome.
// After one that is a failure, the worker must not be used again.
class worker_client {
 public:
  // Throws environment_error if the worker or the plugin can't be loaded, or don't match ours.
  worker_client(const std::filesystem::path& program, const target& where, const manifest& plugin);

  // Readies the device for the cells that share `example`'s process-wide parameters.
  round_outcome open(const cell& example);

  round_outcome measure(const cell& which, const measure_settings& settings, int round,
                        std::int64_t seed);

  // Lets it exit without waiting for that. The destructor waits.
  void dismiss();

 private:
  void greet();
  void send(const std::vector<std::string>& fields);
  reply_reader await_reply(std::chrono::nanoseconds timeout);
  std::string describe_death();

  const target* target_;
  const manifest* plugin_;
  child_process process_;
};

}  // namespace gpusweep
