#pragma once

#include <map>
#include <set>
#include <string>

namespace gpusweep {

// The names of the programs and libraries that a repository's build scripts make.
class build_targets {
 public:
  void add_script(const std::string& text);

  // Whether the file at that path, outside the repository, is called like one of them. Among the
  // system's files only a library's name counts, since `install` or `test` are targets everywhere.
  [[nodiscard]] bool may_give(const std::string& path) const;

 private:
  void add_line(const std::string& line);
  void add_declared_libraries(const std::string& text);

  std::set<std::string> any_;
  std::set<std::string> libraries_;
  std::map<std::string, std::string> variables_;  // those that hold one word
};

}  // namespace gpusweep
