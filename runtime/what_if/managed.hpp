// The program's managed buffers: `prefetched`, `zero_copy`, and their part in its results.
#pragma once

#include <cstddef>

#include "what_if/driver.hpp"

namespace gpusweep {
namespace what_if {

// Mapped memory of the host, in place of managed memory. False if the device would see it at
// another address, as a 32-bit one does.
bool allocate_mapped(address* made, std::size_t bytes);

void add_managed(address start, std::size_t bytes, bool is_mapped);

// Forgets a buffer, if it is one, and counts it among the results. Gives whether it is mapped.
bool end_managed(address start);

// Counts them all, before their context may end. `is_last` as the process exits.
void count_all_managed(bool is_last);

// After that. Releasing a context ends it only if nobody else holds it.
void forget_lost_managed();

// Whether the address lies in what allocate_mapped() gave.
bool is_mapped_instead(address within);

// The host has waited, so it may now touch any buffer.
void note_wait();

// Moves each buffer that an argument points into, also from within a struct, to the device. A
// buffer is moved once between two waits. The driver tells the arguments' sizes from CUDA 12.4 on.
void prefetch_arguments(handle function, void** arguments, handle stream);

}  // namespace what_if
}  // namespace gpusweep
