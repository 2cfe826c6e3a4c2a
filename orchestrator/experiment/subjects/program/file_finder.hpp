#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace gpusweep {

inline constexpr std::uintmax_t most_program_bytes = std::uintmax_t{1} << 30U;
inline constexpr std::size_t most_program_files = 10'000;  // with the directories

// Lists and weighs a program's files without reading any, so that too many are refused at once.
// Paths are relative to the experiment's directory. It throws input_error without a position,
// environment_error, and std::filesystem's errors.
class file_finder {
 public:
  explicit file_finder(const std::filesystem::path& directory);

  // An entry of `files`. A directory brings what git doesn't ignore. Gives whether the entry lies
  // outside the experiment's directory, with no repository to bound it.
  bool add_entry(const std::string& text);

  // These take files that were left behind because git ignores them: the one with this path, and
  // those that an #include of this name may mean.
  void add_if_ignored(const std::string& path);
  void add_included(const std::string& name, bool is_quoted);

  [[nodiscard]] bool has_left_any() const { return !left_behind_.empty(); }
  [[nodiscard]] const std::map<std::string, std::filesystem::path>& files() const { return files_; }
  [[nodiscard]] const std::set<std::string>& directories() const { return directories_; }
  [[nodiscard]] const std::set<std::string>& ignored_files() const { return ignored_files_; }
  [[nodiscard]] std::string start_directory() const { return directory_.lexically_relative(top_); }

 private:
  void add(const std::filesystem::path& place, bool is_entry);
  void add_directory(const std::filesystem::path& place, const std::filesystem::path& real,
                     bool is_entry);
  void ask_git_about(const std::filesystem::path& directory);
  void take_ignored(const std::filesystem::path& place);
  const std::multimap<std::string, std::filesystem::path>& left_files();

  std::filesystem::path directory_;  // the experiment's
  std::filesystem::path top_;        // holds that, and every entry
  std::optional<std::filesystem::path> repository_;
  std::filesystem::path bound_;  // of the present entry
  std::set<std::filesystem::path> entered_;
  std::set<std::filesystem::path> asked_;
  std::set<std::filesystem::path> ignored_;      // by their real directory
  std::set<std::filesystem::path> left_behind_;  // as the entries lead to them
  std::optional<std::multimap<std::string, std::filesystem::path>> left_files_;  // by file name
  std::map<std::string, std::filesystem::path> files_;
  std::set<std::string> directories_;
  std::set<std::string> ignored_files_;
  std::uintmax_t bytes_ = 0;
};

}  // namespace gpusweep
