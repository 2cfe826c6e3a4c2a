#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace gpusweep {

// Which build of a plugin a target runs: cuda.so or cpu.so.
enum class backend : std::uint8_t { cuda, cpu };

struct target {
  std::string name;  // as stored
  backend runs_on = backend::cuda;
  int gpu = 0;
  std::vector<int> cpus;  // the cores to measure on; empty leaves the choice to the worker
  std::map<std::string, std::string> env;
};

}  // namespace gpusweep
