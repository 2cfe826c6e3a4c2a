#pragma once

#include <string>

#include "model/table.hpp"
#include "store/connection.hpp"

namespace gpusweep {

// Runs one statement of the user's. One that is wrong, or that would write to this or any other
// file, is an input_error.
table run_user_query(connection& db, const std::string& sql);

}  // namespace gpusweep
