#include "sdk/program/fallback_files.hpp"

#include <sys/stat.h>
#include <map>
#include <sstream>

#include "sdk/program/file_log.hpp"
#include "sdk/program/outside_products.hpp"
#include "support/compiling.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"
#include "support/system_files.hpp"

namespace gpusweep {
namespace sdk {
namespace {

using file_role = program_job::file_role;

// As make and ninja report it. Without this, an old product would hide a generator's failure.
bool has_failed_to_make(const execution& done, const std::string& path) {
  if (done.failure.empty()) return false;
  const std::string name = path.substr(path.rfind('/') + 1);
  std::istringstream lines(done.end_of_output);
  for (std::string line; std::getline(lines, line);) {
    line = replaced(replaced(line, "/", " "), "[", " ") + ' ';
    if (contains(line, concat(' ', name, "] Error")) ||
        (starts_with(line, "FAILED:") && contains(line, concat(' ', name, ' '))))
      return true;
  }
  return false;
}

// Any tool may be given a file to test or to read, so only the copy's own need merely name it.
bool is_meant_to_make(const std::string& program, const std::string& arguments,
                      const std::string& path, const std::string& root) {
  const std::string name = path.substr(path.rfind('/') + 1);
  if (starts_with(program, root + '/'))
    return contains(arguments, name) || contains(read_text(program), name);
  std::istringstream words(replaced(arguments, "=", " "));
  std::string option;
  for (std::string word; words >> word; option = word) {
    if ((option == "-o" || starts_with(option, "--out")) &&
        word.substr(word.rfind('/') + 1) == name)
      return true;
  }
  return false;
}

const char* const own_file_advice = " (name that in `files` to use the one in your working tree)";

class product_search {
 public:
  using path_set = std::set<std::string>;

  product_search(const program_job& job, const std::string& scratch, const copy_builder& build)
      : build_(&build),
        root_(scratch + '/' + job.copy_name),
        answer_path_(concat(scratch, '/', job.experiment, ".fallbacks")),
        never_made_(file_log(answer_path_).read) {
    for (const program_job::file& each : job.files) {
      if (never_made_.count(each.path) != 0) continue;
      if (each.role == file_role::likely_product) likely_.insert(each.path);
      if (each.role == file_role::likely_product || each.role == file_role::fallback)
        open_.insert(each.path);
    }
  }

  execution run() {
    made_ = try_without(open_);
    if (made_ != open_) {
      const compiling beside_timeout;
      if (!done_.failure.empty()) try_each_likely();
      // A file that has now arrived may keep the build from making another.
      while (withheld_ != made_) made_ = try_without(made_);
      if (done_.failure.empty()) require_sound_generators();
      if (done_.failure.empty()) keep_answer();
    }
    if (!open_.empty()) write_list(root_ + remade_suffix, made_);
    for (const std::string& path : made_) {
      if (!has_failed_to_make(done_, path)) continue;
      done_.failure += concat(" in making ", path, own_file_advice);
    }
    return done_;
  }

 private:
  // Of the last build that went without a file.
  struct failed_generators {
    path_set programs;
    execution build;
  };

  static void write_list(const std::string& file, const path_set& paths) {
    std::string list;
    for (const std::string& path : paths) list += path + '\0';
    write_file(file, list);
  }

  // Gives those of them that the build makes.
  path_set try_without(const path_set& paths) {
    withheld_ = paths;
    done_ = (*build_)(withheld_);
    path_set made;
    for (const std::string& path : withheld_) {
      struct stat status = {};
      if (lstat(concat(root_, '/', path).c_str(), &status) == 0 || has_failed_to_make(done_, path))
        made.insert(path);
      if (likely_.count(path) != 0) note_generators_of(path);
    }
    return made;
  }

  void note_generators_of(const std::string& path) {
    failed_generators& known = generators_[path] = {{}, done_};
    const file_log log(root_ + build_log_suffix);
    for (const std::string& each : log.failed) {
      const std::string program = each.substr(0, each.find('\n'));
      if (is_meant_to_make(program, each.substr(program.size()), path,
                           real_path(directory_of(root_)) + root_.substr(root_.rfind('/'))))
        known.programs.insert(program);
    }
  }

  // A command that failed for want of a file succeeds once that is there. One that was to make it
  // fails again, or isn't started.
  void require_sound_generators() {
    const file_log log(root_ + build_log_suffix);
    for (const auto& each : generators_) {
      for (const std::string& program : each.second.programs) {
        if (made_.count(each.first) != 0 || log.succeeded.count(program) != 0) continue;
        done_ = each.second.build;
        done_.failure = concat("started ", program.substr(program.rfind('/') + 1),
                               ", which failed in making ", each.first, own_file_advice);
        return;
      }
    }
  }

  // The build may have stopped for want of one file before it came to make another.
  void try_each_likely() {
    for (const std::string& path : likely_) {
      path_set paths = made_;
      if (!paths.insert(path).second) continue;
      if (paths != withheld_ && try_without(paths).count(path) != 0) {
        made_.insert(path);
      } else if (!done_.failure.empty()) {
        never_made_.insert(path);
      }
    }
  }

  // A likely product that this build could do without may be made for other values.
  void keep_answer() {
    for (const std::string& path : open_) {
      if (made_.count(path) == 0 && likely_.count(path) == 0) never_made_.insert(path);
    }
    write_list(answer_path_, never_made_);
  }

  const copy_builder* build_;
  std::string root_;
  std::string answer_path_;
  path_set never_made_;
  path_set open_;    // the other fallbacks
  path_set likely_;  // among those
  path_set made_;
  path_set withheld_;  // from the last build
  execution done_ = {};
  std::map<std::string, failed_generators> generators_;
};

}  // namespace

execution build_with_fallbacks(const program_job& job, const std::string& scratch,
                               const copy_builder& build) {
  return product_search(job, scratch, build).run();
}

}  // namespace sdk
}  // namespace gpusweep
