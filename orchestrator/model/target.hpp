#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/enum_names.hpp"

namespace gpusweep {

// Which build of a plugin a target runs: cuda.so or cpu.so.
GPUSWEEP_ENUM(backend, cuda, cpu);

struct slurm_settings {
  std::map<std::string, std::string> options;  // srun's long options; a flag has an empty value
  int jobs = 1;
};

struct target {
  std::string name;  // as stored
  backend runs_on = backend::cuda;
  int gpu = 0;
  std::vector<int> cpus;  // the cores to measure on; empty leaves the choice to the worker
  std::map<std::string, std::string> env;
  std::string power_mode;  // that it must be in; empty for any
  std::string ssh;         // the destination; with `slurm`, where srun is called
  std::optional<slurm_settings> slurm;
  std::string directory;  // of its deployment; empty if it uses this installation
  std::string before;     // shell commands, run on the target
  std::string after;
  std::string working_directory;  // of those commands; empty for where the connection starts

  [[nodiscard]] std::string ssh_host() const { return ssh.substr(ssh.rfind('@') + 1); }
  [[nodiscard]] bool is_remote() const { return !ssh.empty() || slurm.has_value(); }
};

// The target, held to the Slurm node on which a run with these facts began, if there was one.
inline target on_node_of(target where, const std::map<std::string, std::string>& facts) {
  const auto node = facts.find("slurm_node");
  if (where.slurm && node != facts.end()) where.slurm->options["nodelist"] = node->second;
  return where;
}

}  // namespace gpusweep
