// How a plugin starts a program through gpusweep-launcher.
//
//   gpusweep-launcher DIRECTORY CORES PROGRAM [ARGUMENT...]
//
// CORES is a comma-separated list. The program gets the launcher's standard streams. Once it has
// ended, and all that it started has been killed, the launcher writes one line to `report`:
//
//   status|signal NUMBER MICROSECONDS KIBIBYTES      its ending, wall time and peak resident size
//   error ERRNO 0 0                                  it couldn't be started
//   unobserved ERRNO 0 0                             what it reads couldn't be learnt
//
// If nobody is left to read that line, the launcher kills the program too.
#pragma once

namespace gpusweep {
namespace protocol {

// The program's own variables come in the launcher's environment, as NAME=VALUE under this name
// with 0, 1 and so on after it. Every user can read a command line, and under its own name a
// variable such as LD_PRELOAD would act on the launcher.
const char* const launcher_variable = "GPUSWEEP_VARIABLE_";

// If this variable names a file, the launcher writes into it the absolute path of each file that
// the program reads, with a NUL after each. The program's time then means nothing. It is followed
// with ptrace, unless the second variable has directories on its lines, which are watched instead.
const char* const launcher_log = "GPUSWEEP_READS_LOG";
const char* const launcher_watched = "GPUSWEEP_READS_UNDER";

// Where it is followed, the log also has the real path of each file that it may have written, after
// one of these marks. With the variable, it has only those and the programs that were executed.
const char written_mark = '>';
const char appended_mark = '+';
const char* const launcher_only_writes = "GPUSWEEP_ONLY_WRITES";

// The pass that builds and executes a cell's program once in that way. With the option, it watches
// that directory and the private copy. Its attachment has these messages, with absolute paths:
//
//   copy ROOT DIRECTORY      the private copy, and where in it the program starts
//   read PATH                less what the build has itself written outside the copy
//   built PATH               a file of the copy that the build has read
//   compiled PATH            a program outside the copy that the execution has made and used
//   remade PATH              a file of the copy that git ignores, and that the cell has made again
const char* const reads_pass = "reads";
const char* const watched_option = "reads.under";

const int launcher_report = 3;

// Held open until all processes have ended, and not passed on to them. It is there for its lock.
const int launcher_lock = 4;

}  // namespace protocol
}  // namespace gpusweep
