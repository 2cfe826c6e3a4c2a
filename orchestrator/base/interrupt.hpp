#pragma once

// Ctrl-C, SIGTERM and SIGHUP.

namespace gpusweep {

// The process exits with status 130 at once. A database transaction survives that as it does a
// crash.
void exit_on_interrupt();

// The first signal only makes waits throw interrupted_error, so that a run can be closed properly.
// A second one exits at once.
void defer_interrupts();

// Becomes readable, and stays so, at the first deferred signal. -1 before defer_interrupts().
int interrupt_descriptor();

void throw_if_interrupted();

}  // namespace gpusweep
