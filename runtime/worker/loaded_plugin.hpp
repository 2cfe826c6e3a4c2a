#pragma once

#include <map>
#include <string>

#include "sdk/api/gpusweep_plugin.h"
#include "worker/channel.hpp"

namespace gpusweep {
namespace worker {

struct request {
  std::map<std::string, std::string> parameters;
  std::map<std::string, std::string> options;
};

struct outcome {
  std::string status;
  std::string detail;
};

// A plugin's library. What the plugin records goes straight to the channel. It is never unloaded:
// the CUDA runtime's threads would outlive its code.
class loaded_plugin {
 public:
  // Throws if the library isn't a plugin of our ABI version.
  loaded_plugin(const std::string& path, channel& records);

  std::string manifest() const { return plugin_->manifest; }
  outcome open(const request& process) const { return call(plugin_->open, process); }
  outcome measure(const request& cell) const { return call(plugin_->measure, cell); }

 private:
  outcome call(decltype(gpusweep_plugin::open) function, const request& arguments) const;

  const gpusweep_plugin* plugin_;
  channel* records_;
};

}  // namespace worker
}  // namespace gpusweep
