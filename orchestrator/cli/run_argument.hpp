#pragma once

#include "cli/command.hpp"
#include "store/run_reader.hpp"

// The one RUN of `show`, `explain` and `timeline`.
namespace gpusweep {

option run_argument();

// The latest run, if none is named.
run_record chosen_run(context& shared, const arguments& given, run_detail detail);

}  // namespace gpusweep
