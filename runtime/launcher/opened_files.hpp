#pragma once

#include <sys/types.h>
#include <map>
#include <set>
#include <string>

#include "support/process.hpp"

// Two ways to learn which files a program reads. Both throw std::system_error where the system
// refuses them, or where they may have missed a file.
namespace gpusweep {
namespace launcher {

using path_set = std::set<std::string>;

// Starts a program whose processes and threads all stop whenever they open or execute a file. If it
// can't be executed, it exits with 127. With `only_writes`, they don't stop to open one for
// reading.
pid_t start_followed(const sdk::process_starter& program, bool only_writes);

// Lets one of them go on, of whose stop wait4() has told. A file is noted by the name that was
// asked for, even if there is none of that name, and also by the one that links lead to. One
// that is written, tested or listed is noted with a mark before its name, and so is a server, as
// protocol/launcher.hpp says.
void resume_followed(pid_t thread, int status, path_set& opened);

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
