// A plugin built for an ABI that doesn't exist yet.
#include "sdk/api/gpusweep_plugin.h"

const gpusweep_plugin* gpusweep_plugin_entry() {
  static const gpusweep_plugin plugin = {99, sizeof(gpusweep_plugin), "", nullptr, nullptr};
  return &plugin;
}
