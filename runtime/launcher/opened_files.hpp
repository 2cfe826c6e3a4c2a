#pragma once

#include <sys/types.h>
#include <map>
#include <set>
#include <string>

#include "launcher/call_filter.hpp"
#include "support/process.hpp"

// Two ways to learn which files a program reads. Both throw std::system_error where the system
// refuses them, or where they may have missed a file.
namespace gpusweep {
namespace launcher {

using path_set = std::set<std::string>;

class withheld_calls;

// Starts a program whose processes and threads all stop at those calls, and whenever they execute a
// file. If it can't be executed, it exits with 127.
pid_t start_followed(const sdk::process_starter& program, stops where);

// Lets one of them go on, of whose stop wait4() has told. A file is noted by the name that was
// asked for, even if there is none of that name, and also by the one that links lead to. One
// that is written, tested or listed is noted with a mark before its name, and so is a server, as
// protocol/launcher.hpp says. With `withheld`, that answers the calls instead.
void resume_followed(pid_t thread, int status, withheld_calls* withheld, path_set& opened);

// When it has ended. A file that it has read and then stored as it was counts as touched.
void note_unchanged_contents(path_set& opened);

// These note how each of its commands has ended. The first is for a process that has just executed
// a program, and the second for one of whose end wait4() has told.
void note_command(pid_t process);
void note_ending(pid_t process, int status, path_set& opened);

// Hears of the files that are opened under some directories, and doesn't touch the program. It
// can't tell who opened them.
class directory_watch {
 public:
  directory_watch() = default;
  ~directory_watch();
  directory_watch(const directory_watch&) = delete;
  directory_watch& operator=(const directory_watch&) = delete;

  // With all below it but git's own. One that doesn't exist is passed over.
  void add(const std::string& directory, path_set& opened);

  // Readable when there is news. Negative while nothing is watched.
  int descriptor() const { return descriptor_; }

  void take_news(path_set& opened);

 private:
  int descriptor_ = -1;
  std::map<int, std::string> directories_;
};

}  // namespace launcher
}  // namespace gpusweep
