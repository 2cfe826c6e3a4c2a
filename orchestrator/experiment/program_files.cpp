#include "experiment/program_files.hpp"

#include <fmt/format.h>

#include "base/files.hpp"
#include "base/uuid.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

bool is_within(const fs::path& path, const fs::path& directory) {
  return std::ranges::mismatch(directory, path).in1 == directory.end();
}

// Without asking git, since `plan` starts nothing.
std::optional<fs::path> repository_of(fs::path directory) {
  for (std::error_code unreadable; !fs::exists(directory / ".git", unreadable);
       directory = directory.parent_path()) {
    if (directory == directory.root_path()) return std::nullopt;
  }
  return directory;
}

// A run changes the database, which would then be a changed file of the run.
bool is_left_behind(const std::string& name) {
  return name == ".git" || name.starts_with("gpusweep.db");
}

// Lists and weighs the files without reading any, so that too many are refused at once. It throws
// input_error without a position, and std::filesystem's errors.
class file_finder {
 public:
  explicit file_finder(const fs::path& directory)
      : directory_(fs::canonical(directory)), top_(directory_), repository_(repository_of(top_)) {}

  // Gives whether it lies outside the experiment's directory, with no repository to bound it.
  bool add_entry(const std::string& text) {
    if (text.empty() || text.starts_with('/') || text.find('\0') != std::string::npos) {
      throw input_error(
          fmt::format("{} is no path relative to this file; what a target has already needs no "
                      "entry in `files`",
                      json_quote(text)));
    }
    fs::path place = (directory_ / text).lexically_normal();
    if (!place.has_filename()) place = place.parent_path();
    if (!fs::is_regular_file(place) && !fs::is_directory(place)) {
      const bool is_glob = text.find_first_of("*?") != std::string::npos;
      throw input_error(fmt::format("there is no file or directory {}{}", place.string(),
                                    is_glob ? "; `files` takes no wildcards" : ""));
    }
    const bool is_unbounded = !repository_ && !is_within(place, directory_);
    bound_ = repository_.value_or(is_unbounded ? place : directory_);
    while (!is_within(place, top_)) top_ = top_.parent_path();
    add(place);
    return is_unbounded;
  }

  [[nodiscard]] const std::map<std::string, fs::path>& files() const { return files_; }
  [[nodiscard]] const std::set<std::string>& directories() const { return directories_; }
  [[nodiscard]] std::string start_directory() const { return directory_.lexically_relative(top_); }

 private:
  void add(const fs::path& place) {
    const std::string path = place.lexically_relative(directory_);
    if (files_.contains(path) || directories_.contains(path)) return;
    const fs::path real = fs::canonical(place);
    if (!is_within(place, bound_) || !is_within(real, bound_)) {
      throw input_error(fmt::format("{} leads to {}, which is outside {}{}", path, real.string(),
                                    repository_ ? "the repository " : "", bound_.string()));
    }
    if (files_.size() + directories_.size() >= most_program_files) {
      throw input_error(fmt::format("`files` may hold {} files and directories, and {} is one more",
                                    most_program_files, path));
    }
    if (fs::is_directory(real)) {
      add_directory(place, real);
      return;
    }
    files_[path] = real;
    bytes_ += fs::file_size(real);
    if (bytes_ > most_program_bytes) {
      throw input_error(fmt::format(
          "with {}, `files` is over its limit of {} GiB; keep large data on the target, and give "
          "the program its path there",
          path, most_program_bytes >> 30U));
    }
  }

  void add_directory(const fs::path& place, const fs::path& real) {
    if (!entered_.insert(real).second) {
      throw input_error(fmt::format("{} is a link to a directory that holds it",
                                    place.lexically_relative(directory_).string()));
    }
    directories_.insert(place.lexically_relative(directory_));
    for (const fs::directory_entry& child : fs::directory_iterator(place)) {
      // Editors leave links that lead nowhere, and servers leave sockets.
      std::error_code dangling;
      if ((child.is_regular_file(dangling) || child.is_directory(dangling)) &&
          !is_left_behind(child.path().filename()))
        add(child.path());
    }
    entered_.erase(real);
  }

  fs::path directory_;  // the experiment's
  fs::path top_;        // holds that, and every entry
  std::optional<fs::path> repository_;
  fs::path bound_;  // of the present entry
  std::set<fs::path> entered_;
  std::map<std::string, fs::path> files_;
  std::set<std::string> directories_;
  std::uintmax_t bytes_ = 0;
};

template <class Action>
void at_entry(const yaml::node& entry, Action action) {
  try {
    entry.locate(action);
  } catch (const fs::filesystem_error& error) {
    entry.fail(fmt::format("can't read {}: {}", error.path1().string(), error.code().message()));
  } catch (const environment_error& error) {
    entry.fail(error.what());
  }
}

void carry_file(const std::string& path, const fs::path& real, program_files& into) {
  auto bytes = std::make_shared<const std::string>(read_whole(real));
  into.files.push_back({path, uuid_of(*bytes), bytes, false});
  if ((fs::status(real).permissions() & fs::perms::owner_exec) != fs::perms::none)
    into.executables.insert(path);
}

void read_unchanged(const std::vector<kernel_file>& stored, const file_finder& found,
                    program_files& into) {
  for (const kernel_file& before : stored) {
    const auto now = found.files().find(before.path);
    if (now != found.files().end()) carry_file(now->first, now->second, into);
    if (now == found.files().end() || into.files.back().digest != before.digest)
      throw input_error(before.path + " has changed since the run began; start a new run");
  }
}

}  // namespace

program_files read_program_files(const std::vector<const yaml::node*>& entries,
                                 const std::vector<kernel_file>* stored,
                                 std::vector<std::string>& warnings) {
  program_files made;
  if (entries.empty()) return made;
  std::optional<file_finder> found;
  for (const yaml::node* entry : entries) {
    const std::string& text = entry->scalar("an entry of files");
    at_entry(*entry, [&] {
      if (!found) found.emplace(fs::absolute(*entry->file).parent_path());
      if (!found->add_entry(text)) return;
      warnings.push_back(fmt::format(
          "{}: {} is outside the experiment's directory, which is in no repository. It is copied "
          "to each target",
          entry->where(), text));
    });
  }
  made.directories = found->directories();
  made.start_directory = found->start_directory();
  at_entry(*entries.front(), [&] {
    if (stored != nullptr) {
      read_unchanged(*stored, *found, made);
      return;
    }
    for (const auto& [path, real] : found->files()) carry_file(path, real, made);
  });
  return made;
}

}  // namespace gpusweep
