#pragma once

#include <vector>

#include "targets/installation.hpp"

namespace gpusweep {

// Where a target finds the programs that run these plugins: in its deployment, or in this
// installation. A package for boards holds no GPU code, since each JetPack has a toolkit of its
// own. The first connection that needs that code then builds it into the user's cache.
installation programs_of(const target& where, const std::vector<manifest_ptr>& plugins);

}  // namespace gpusweep
