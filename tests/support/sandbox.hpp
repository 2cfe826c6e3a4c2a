#pragma once

#include <sys/types.h>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "support/files.hpp"

namespace gpusweep::test {

using words = std::vector<std::string>;

inline constexpr const char* one_cell = "plugin: scripted\nmatrix: {}\nmeasure: {rounds: 2}";

inline constexpr const char* commit_all =
    "git -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit -qam "
    "change --allow-empty";

struct finished {
  int status = 0;  // negative for a signal
  std::string out;
  std::string err;
};

// A directory in which to run the real program as a user would. Its gpusweep.yaml finds the tests'
// plugins.
class sandbox : public temporary_directory {
 public:
  sandbox();

  std::map<std::string, std::string> env;

  // Writes gpusweep.yaml, with `yaml` from its second line on.
  void configure(const std::string& yaml) const;

  void put_on_path(const std::string& directory);

  // `arguments` follow "gpusweep".
  finished run(const words& arguments);
  pid_t start(const words& arguments);

  finished shell(const std::string& command);

  // Root may write anywhere, so it hands the directory to nobody and runs the command as that user.
  finished shell_as_user(const std::string& command);
  [[nodiscard]] finished finish(pid_t process) const;

  // Writes sweep.yaml, and runs it on the CPU.
  finished sweep(const std::string& yaml, const words& options = {});

  // Writes data.csv, and imports it.
  finished import(const std::string& csv, const words& options = {});

  // Through SQLite alone, not through gpusweep. Columns are joined with "|".
  [[nodiscard]] words query(const std::string& sql, const std::string& file = "gpusweep.db") const;
  [[nodiscard]] double number(const std::string& sql) const;

  // The cells that the scripted plugin has started, in order.
  struct call {
    int round;
    int id;
    pid_t worker;
  };
  [[nodiscard]] std::vector<call> calls(const std::string& file = "calls.log") const;

 private:
  pid_t spawn(const words& command);
};

// Polls for up to half a minute.
bool eventually(const std::function<bool()>& condition);

bool is_running(pid_t process);

}  // namespace gpusweep::test
