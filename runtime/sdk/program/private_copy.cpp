#include "sdk/program/private_copy.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "support/failure.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// All files get the same time, so that what make does never depends on the order of copying.
void lay_out_files(const program_job& job, const std::string& root) {
  remove_tree(root);  // what a build that was killed has left
  make_directories(root + '/' + job.start_directory);
  struct stat made = {};
  stat(root.c_str(), &made);
  const timespec times[] = {made.st_mtim, made.st_mtim};
  for (const program_job::file& each : job.files) {
    const std::string path = root + '/' + each.path;
    if (each.digest.empty()) {
      make_directories(path);
      continue;
    }
    write_file(path, read_file(cached_file(each.digest)));
    chmod(path.c_str(), each.is_executable ? 0755 : 0644);
    utimensat(AT_FDCWD, path.c_str(), times, 0);
  }
}

// Gives the failure, or nothing.
std::string build_in(const std::string& directory, const program_job& job,
                     const executor& starter) {
  if (job.build.arguments.empty()) return "";
  const execution built = starter.run(job.build, directory);
  if (built.failure.empty()) return "";
  built.log_output();
  return concat("the build failed: ", job.build.arguments[0], ' ', built.failure, built.last_words);
}

}  // namespace

std::string prepare_copy(const program_job& job, const std::string& scratch,
                         const executor& starter) {
  const std::string root = scratch + '/' + job.copy_name;
  const std::string verdict = root + ".built";
  if (!file_exists(verdict)) {
    lay_out_files(job, root);
    write_file(verdict, build_in(real_path(root + '/' + job.start_directory), job, starter));
  }
  const std::string failure = read_file(verdict);
  if (!failure.empty()) throw std::runtime_error(failure);
  return real_path(root + '/' + job.start_directory);
}

}  // namespace sdk
}  // namespace gpusweep
