#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

// Finds the headers that a source may read, without a preprocessor. It follows every branch of an
// #if, so it errs only towards too many.
namespace gpusweep {
namespace sdk {

struct inclusion {
  std::string name;  // a header's, or else a macro's
  bool is_quoted;
  bool is_macro;
  bool is_test;  // __has_include
};

struct directives {
  std::vector<inclusion> inclusions;
  std::multimap<std::string, std::string> macros;  // one with parameters starts with those
};

directives directives_in(const std::string& text);

class include_search {
 public:
  // Hears once of each path at which a header is sought. It gives one name for all the spellings of
  // a file that is there, and otherwise nothing.
  using finder = std::function<std::string(const std::string& path)>;

  // Gives the directives of such a file.
  using reader = std::function<directives(const std::string& file)>;

  include_search(std::vector<std::string> folders, finder find, reader read)
      : folders_(std::move(folders)), find_(std::move(find)), read_(std::move(read)) {}

  // NAME or NAME=VALUE, as after -D.
  void define(const std::string& macro);

  void add_file(const std::string& path);

  // Seeks it in every folder, since #include_next goes on where the first find stops.
  void add_header(const std::string& name, const std::string& beside);

  // Follows all that has been added.
  void finish();

  // A macro that puts a header's name together, which only a preprocessor can follow. Empty if
  // there is none.
  const std::string& computed_name() const { return computed_name_; }
  bool has_computed_test() const { return has_computed_test_; }

  // Whether such a name may be an absolute path, and so lie in none of the folders.
  bool may_compute_absolute_path() const;

 private:
  bool visit(const std::string& path);
  void follow(const inclusion& wanted, const std::string& beside);
  void expand(const inclusion& use, const std::string& beside, std::set<std::string>& seen);

  std::vector<std::string> folders_;
  finder find_;
  reader read_;
  std::map<std::string, bool> sought_;
  std::set<std::string> found_;
  std::vector<std::string> unread_;
  std::multimap<std::string, std::string> macros_;
  std::vector<std::pair<inclusion, std::string>> macro_uses_;  // each with its file's folder
  std::string computed_name_;
  bool has_computed_test_ = false;
};

}  // namespace sdk
}  // namespace gpusweep
