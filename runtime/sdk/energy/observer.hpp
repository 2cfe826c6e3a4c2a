#pragma once

#include "sdk/api/recorder.hpp"

namespace gpusweep {
namespace sdk {

// The observer of the pass `energy`. It repeats the plugin's loop, and records its power and the
// energy of one turn. A board's rails come first, and then the card that `bus_id` names, if any.
void observe_energy(const cell& cell, recorder& out, const std::function<std::string()>& bus_id);

}  // namespace sdk
}  // namespace gpusweep
