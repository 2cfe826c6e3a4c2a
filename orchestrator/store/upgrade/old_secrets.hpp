#pragma once

#include "store/connection.hpp"

namespace gpusweep {

// Earlier formats held values of the environment, programs' output and imported names as they came.
inline constexpr int first_format_without_secrets = 3;

// Makes them what a run would store today, inside the caller's transaction. Gives whether it
// changed anything, in which case pages that are no longer used may still hold some.
bool conceal_old_secrets(connection& db);

}  // namespace gpusweep
