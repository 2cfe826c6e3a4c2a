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

// In either case, these come before each program, or script of an interpreter, whose process has
// ended. One that has failed is followed by a newline and its arguments.
const char succeeded_mark = '\1';
const char failed_mark = '\2';

// Without that variable, these come before a path that it has only asked about, a directory that it
// has listed, and a server that is none of its processes. A server's address is followed by a
// newline and the program that has turned to it.
const char tested_mark = '?';
const char listed_mark = '*';
const char server_mark = '!';

// And these before a file that it has opened to read, or given a new date but no new contents, and
// hadn't itself written by then.
const char found_mark = '<';
const char touched_mark = '~';

// This variable names a list of real paths, with a NUL after each. The program may write only in
// the first. What it writes elsewhere goes to the same path under the second, which lies in the
// first. It finds the other files and folders missing. Of files, the log then has only the one that
// it has tried to make, which ends it.
const char* const launcher_withheld = "GPUSWEEP_WITHHELD";
const char remade_mark = '\3';

// The pass that builds and executes a cell's program once in that way. With the option, it watches
// that directory and the private copy. Its attachment has these messages, with absolute paths:
//
//   copy ROOT DIRECTORY      the private copy, and where in it the program starts
//   read PATH                less what the build has itself written outside the copy
//   built PATH               a file of the copy that the build has read
//   compiled PATH            a program outside the copy that the execution has made and used
//   kept PATH NAME...        a file outside the copy that was read as an earlier process left it,
//                            with the names of its folders and variables if it is in a cache
//   product PATH             likewise, one that a program is known to have made
//   remade PATH              a file of the copy that git ignores, and that the cell has made again
//   tested PATH              outside the copy, and whether or not it exists
//   missing PATH             opened or tested for, and neither there nor written
//   listed PATH              a directory
//   server NAME              a client such as `docker` or `sudo`, or an address that the execution
//                            has turned to, less the machine's services
//   linked PATH NAME...      a program or a library that was read, with some of its sources' names
//   zip PATH NAME...         a zip archive that was read, with the paths of its members
//   lines PATH DIGEST...     a text that was read, with the short digests of some of its lines
//   script PATH DIGEST...    likewise, one that starts with #!
//   date PATH SECONDS        when a file outside the copy last changed, or when a server started
//   now SECONDS              the target's clock at the end
const char* const reads_pass = "reads";
const char* const watched_option = "reads.under";
// A message of further files for the copy: each one's path from the start directory, and its
// digest.
const char* const offered_option = "reads.offered";
// A message of files that the cell has read, each by its absolute path or by that from the start
// directory. The pass withholds them, and gives only `copy`, and `product` or `remade` for each
// that the cell then makes.
const char* const withheld_option = "reads.withheld";
const char* const age_option = "reads.age_ms";  // since the comparison began
const unsigned most_marks_of_origin = 64;       // in `linked`, `lines` and `script`

const int launcher_report = 3;

// Held open until all processes have ended, and not passed on to them. It is there for its lock.
const int launcher_lock = 4;

}  // namespace protocol
}  // namespace gpusweep
