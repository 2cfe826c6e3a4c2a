#pragma once

#include "store/connection.hpp"

namespace gpusweep {

// Gives each imported run the names, parameters and facts that an import would store today. Cells
// that differed only in a secret become one, with one history. It needs the caller's transaction.
void mask_imported_names(connection& db);

}  // namespace gpusweep
