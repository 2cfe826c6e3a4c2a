#include <sys/stat.h>
#include <sys/wait.h>
#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <fstream>
#include <map>
#include <vector>

#include "launcher/opened_files.hpp"
#include "protocol/launcher.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace launcher {
namespace {

struct started_command {
  std::string program;  // or the script that an interpreter was given
  std::string arguments;
};

// A process has several if it goes on with another program.
std::multimap<pid_t, started_command>& running_commands() {
  static std::multimap<pid_t, started_command> all;
  return all;
}

std::string plain_file_at(const std::string& path) {
  std::array<char, PATH_MAX> whole = {};
  struct stat status = {};
  const bool is_file = realpath(path.c_str(), whole.data()) != nullptr &&
                       stat(whole.data(), &status) == 0 && S_ISREG(status.st_mode);
  return is_file ? whole.data() : "";
}

bool is_interpreter(const std::string& path) {
  static const std::set<std::string> names = {"sh",   "bash", "dash", "zsh",  "busybox", "python",
                                              "perl", "ruby", "lua",  "node", "cmake",   "julia"};
  const std::string name = path.substr(path.rfind('/') + 1);
  return names.count(name.substr(0, name.find_first_of("0123456789"))) != 0;
}

}  // namespace

void note_command(pid_t process) {
  const std::string home = sdk::concat("/proc/", process, '/');
  std::vector<std::string> words;
  std::ifstream file(home + "cmdline", std::ios::binary);
  for (std::string each; std::getline(file, each, '\0');) words.push_back(each);
  if (words.empty()) return;
  words.erase(words.begin());
  std::string program = plain_file_at(home + "exe");
  const auto first = std::find_if(words.begin(), words.end(), [](const std::string& each) {
    return !sdk::starts_with(each, "-");
  });
  if (first != words.end() && is_interpreter(program)) {
    const std::string script =
        plain_file_at(sdk::starts_with(*first, "/") ? *first : sdk::concat(home, "cwd/", *first));
    if (!script.empty()) program = script;
  }
  running_commands().emplace(process, started_command{program, sdk::joined(words, " ")});
}

void note_ending(pid_t process, int status, path_set& opened) {
  const bool has_succeeded = WIFEXITED(status) && WEXITSTATUS(status) == 0;
  const auto own = running_commands().equal_range(process);
  for (auto each = own.first; each != own.second; ++each) {
    const started_command& command = each->second;
    opened.insert(has_succeeded ? protocol::succeeded_mark + command.program
                                : sdk::concat(protocol::failed_mark, command.program, '\n',
                                              command.arguments));
  }
  running_commands().erase(process);
}

}  // namespace launcher
}  // namespace gpusweep
