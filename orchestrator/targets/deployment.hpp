#pragma once

#include <filesystem>
#include <vector>

#include "base/error.hpp"
#include "targets/bundle.hpp"
#include "targets/transport.hpp"

namespace gpusweep {

// Where a target's programs are, and the stamps by which to know that they are current for these
// plugins. `library` is this installation's lib/gpusweep.
installation installation_for(const target& where, const std::filesystem::path& library,
                              const std::vector<manifest_ptr>& plugins);

// The target was reached, but couldn't build what it was sent.
class build_error : public environment_error {
 public:
  using environment_error::environment_error;
};

// Sends the sources to the target and builds them there. If that fails it throws
// environment_error, and the deployment before it stays whole.
void deploy(const target& where, const bundle& sources, const notifier& notify);

}  // namespace gpusweep
