#pragma once

#include <string>

#include "model/own_program.hpp"

namespace gpusweep {

// The option `program`, which tells a worker how to build and start the program of this cell.
std::string program_option(const own_program& program, const cell& which);

// The same, less what tells where the experiment's file is.
std::string program_inputs(const own_program& program, const cell& which);

// Cells with the same name share a private copy, and its build.
std::string copy_name(const own_program& program, const cell& which);

}  // namespace gpusweep
