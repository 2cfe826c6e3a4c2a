#include "sdk/program/private_copy.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <algorithm>
#include <system_error>

#include "sdk/program/cell_files.hpp"
#include "sdk/program/fallback_files.hpp"
#include "sdk/program/outside_products.hpp"
#include "support/failure.hpp"
#include "support/machine_fault.hpp"
#include "support/system_files.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// As many as a search builds at once.
const std::size_t most_copies_for_trials = 8;

// Beside each copy, one file has its build's failure or is empty. Another is there while the copy
// is whole: it holds its bytes, and has the time of its last use.
const char* const verdict_suffix = ".built";
const char* const size_suffix = ".bytes";

// In the scratch directory. It has the files of cells that aren't using their copy. Each cell's are
// sized and dropped as a copy is.
const char* const shelf_directory = "/cells";

struct kept_copy {
  std::string root;
  double bytes;
  std::pair<std::time_t, long> used;
};

// The one that was used longest ago comes first.
std::vector<kept_copy> copies_in(const std::string& scratch) {
  std::vector<kept_copy> all;
  for (const std::string& path : matching(scratch, concat('*', size_suffix))) {
    struct stat status = {};
    if (stat(path.c_str(), &status) != 0) continue;
    all.push_back({path.substr(0, path.rfind('.')),
                   read_number(path),
                   {status.st_mtim.tv_sec, status.st_mtim.tv_nsec}});
  }
  std::sort(all.begin(), all.end(),
            [](const kept_copy& a, const kept_copy& b) { return a.used < b.used; });
  return all;
}

// Workers that build side by side may choose the same one.
void drop_copy(const kept_copy& copy) {
  if (unlink((copy.root + size_suffix).c_str()) != 0) return;
  unlink((copy.root + verdict_suffix).c_str());
  remove_tree(copy.root);
  remove_tree(copy.root + originals_suffix);
}

// Some is left for what the program writes, and for a database on the same disk.
bool has_room_for(double bytes, const std::string& scratch) {
  struct statvfs disk = {};
  if (statvfs(scratch.c_str(), &disk) != 0 || disk.f_blocks == 0) return true;
  const auto block = static_cast<double>(disk.f_frsize);
  const double reserve = std::min(256e6, block * static_cast<double>(disk.f_blocks) / 8);
  return block * static_cast<double>(disk.f_bavail) >= 2 * bytes + reserve;
}

void make_room(const std::string& scratch, bool is_trial) {
  const std::vector<kept_copy> all = copies_in(scratch);
  double largest = 0;
  for (const kept_copy& each : all) largest = std::max(largest, each.bytes);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const bool are_too_many = is_trial && all.size() - i >= most_copies_for_trials;
    if (!are_too_many && has_room_for(largest, scratch)) return;
    drop_copy(all[i]);
  }
}

std::uint64_t bytes_under(const std::string& path) {
  struct stat status = {};
  if (lstat(path.c_str(), &status) != 0) return 0;
  std::uint64_t bytes = 512 * static_cast<std::uint64_t>(status.st_blocks);
  if (!S_ISDIR(status.st_mode)) return bytes;
  for (const std::string& name : names_in_directory(path))
    bytes += bytes_under(concat(path, '/', name));
  return bytes;
}

// Gives the failure, or nothing.
std::string build_copy(const program_job& job, const std::string& root, const executor& starter,
                       const outside_products& products) {
  if (job.build.arguments.empty()) {
    lay_out_copy(job, root, {});
    return "";
  }
  const execution built =
      build_with_fallbacks(job, directory_of(root), [&](const std::set<std::string>& withheld) {
        return products.build(starter, [&] { return lay_out_copy(job, root, withheld); });
      });
  if (built.failure.empty()) return "";
  built.log_output();
  return concat("the build failed: ", job.build.arguments[0], ' ', built.failure, built.last_words);
}

// Gives the fault of the machine, or nothing. Such a fault leaves no trace, and so no verdict.
std::string make_copy(const program_job& job, const std::string& root, const executor& starter,
                      const outside_products& products, const cell_files& files) {
  std::string fault;
  try {
    const std::string failure = build_copy(job, root, starter, products);
    if (failure.empty()) {
      files.note_build();
      write_file(root + size_suffix,
                 concat(bytes_under(root) + bytes_under(root + originals_suffix)));
    } else {
      remove_tree(root);
    }
    write_file(root + verdict_suffix, failure);
    return "";
  } catch (const machine_fault& error) {
    fault = error.what();
  } catch (const std::system_error& error) {
    if (!is_shortage(error.code().value())) throw;
    fault = error.what();
  }
  unlink((root + size_suffix).c_str());
  remove_tree(root);
  remove_tree(root + originals_suffix);
  return fault;
}

void forget_build(const std::string& root) {
  unlink((root + size_suffix).c_str());
  unlink((root + verdict_suffix).c_str());
}

// Gives whether the copy is ready for this cell. Otherwise it must be built again.
bool hand_over(const cell_files& files, const std::string& shelf, bool is_trial) {
  if (files.is_last_user()) return files.is_as_built();
  const std::string others = files.put_away(shelf);
  if (!others.empty()) write_file(others + size_suffix, concat(bytes_under(others)));
  if (!files.is_as_built()) return false;
  const std::string own = files.place_under(shelf);
  files.take_copy(unlink((own + size_suffix).c_str()) == 0 ? own : "");
  make_room(shelf, is_trial);
  return true;
}

}  // namespace

// All files get the same time, so that what make does never depends on the order of copying. One
// that may be stale is older, so that make makes it again if it can.
std::string lay_out_copy(const program_job& job, const std::string& root,
                         const std::set<std::string>& withheld) {
  remove_tree(root);  // what a build that was killed has left
  make_directories(root + '/' + job.start_directory);
  struct stat made = {};
  stat(root.c_str(), &made);
  const timespec times[] = {made.st_mtim, made.st_mtim};
  const timespec earlier[] = {made.st_mtim, {made.st_mtim.tv_sec - 60, 0}};
  for (const program_job::file& each : job.files) {
    if (withheld.count(each.path) != 0) continue;
    const std::string path = root + '/' + each.path;
    if (each.digest.empty()) {
      make_directories(path);
      continue;
    }
    write_file(path, read_file(cached_file(each.digest)));
    chmod(path.c_str(), each.is_executable ? 0755 : 0644);
    utimensat(AT_FDCWD, path.c_str(), each.role == program_job::file_role::source ? times : earlier,
              0);
  }
  return real_path(root + '/' + job.start_directory);
}

std::string prepare_copy(const program_job& job, const settings& options, const executor& starter) {
  const std::string scratch = options.text("scratch");
  const std::string root = scratch + '/' + job.copy_name;
  const outside_products products(job, options);
  if (options.is("pass", "build") && !products.may_build_ahead()) return "";
  const cell_files files(job, options);
  const std::string shelf = scratch + shelf_directory;
  const auto take_copy = [&] {
    return options.is("pass", "build") || hand_over(files, shelf, options.has("trial"));
  };
  if (file_exists(root + size_suffix) && !take_copy()) forget_build(root);
  if (file_exists(root + verdict_suffix) && products.must_build_again(starter)) forget_build(root);
  if (!file_exists(root + verdict_suffix)) {
    make_room(scratch, options.has("trial"));
    std::string fault = make_copy(job, root, starter, products, files);
    // The free space doesn't show a quota, nor what a build needs only for a while.
    if (!fault.empty() && (!copies_in(scratch).empty() || !copies_in(shelf).empty())) {
      for (const kept_copy& each : copies_in(scratch)) drop_copy(each);
      remove_tree(shelf);
      fault = make_copy(job, root, starter, products, files);
    }
    if (!fault.empty()) throw machine_fault(fault);
  }
  const std::string failure = read_file(root + verdict_suffix);
  if (!failure.empty()) throw std::runtime_error(failure);
  take_copy();
  utimensat(AT_FDCWD, (root + size_suffix).c_str(), nullptr, 0);
  return real_path(root + '/' + job.start_directory);
}

}  // namespace sdk
}  // namespace gpusweep
