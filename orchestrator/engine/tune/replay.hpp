#pragma once

#include "model/table.hpp"
#include "store/connection.hpp"

namespace gpusweep {

struct replay_request {
  std::int64_t run = 0;
  std::string experiment;  // may be empty if the run has only one
  std::string metric;      // empty for the first that decides
  std::size_t tries = 0;
  std::uint64_t seed = 0;
  bool is_cold = false;
};

// Searches all the parameters of a stored run, and looks each figure up instead of measuring it. It
// learns only from other targets. Gives a row for each try.
table replay(connection& db, const replay_request& asked);

}  // namespace gpusweep
