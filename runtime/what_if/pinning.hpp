// `pinned_copies`: the pageable buffers that we have pinned where they are.
#pragma once

#include <cstddef>

#include "what_if/driver.hpp"

namespace gpusweep {
namespace what_if {

// The driver stages a smaller copy at no cost. `diagnose` draws the same line.
const std::size_t least_pinned_bytes = 64 << 10;

// Gives whether all of it is now pinned by us. A copy must not lie partly in pinned memory, so a
// piece of any size that overlaps a pinned one is joined to it.
bool pin(address start, std::size_t bytes, bool is_pageable);

// Before that memory is freed, or the driver would go on copying with pages that are gone. It waits
// for the copies that may still use it.
void unpin(address start, std::size_t bytes);

// Quick, and safe in a call of free().
bool has_pinned_any();

}  // namespace what_if
}  // namespace gpusweep
