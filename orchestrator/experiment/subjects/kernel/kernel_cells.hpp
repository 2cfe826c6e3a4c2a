#pragma once

#include <span>

#include "experiment/subjects/kernel/kernels_section.hpp"
#include "kernel_spec/stage_scope.hpp"
#include "model/cell.hpp"

namespace gpusweep {

// Works out each cell's buffers and arguments as its worker will, so that a fault shows before
// anything runs. It passes over cells whose numbers depend on the device.
void check_kernel_cells(const kernels_section& section, std::span<const cell> cells);

// What a cell's names mean on a device with one SM. The files must last.
sdk::cell_scope scope_of(const cell& which, const manifest& plugin,
                         const std::vector<kernel_file>& files);

}  // namespace gpusweep
