#include "sdk/jit/header_inputs.hpp"

#include <set>

#include "kernel_spec/source/include_search.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// A link to a file isn't followed, since what the file includes is sought beside the link.
std::string header_identity(const std::string& path) {
  return real_path(directory_of(path)) + '/' + path.substr(path.rfind('/') + 1);
}

void search_from_job(const compile_job& job, include_search& search) {
  for (const compiler_option& each : job.options) {
    if (each.name == "-D") search.define(each.value);
    if (each.kind == option_kind::header) search.add_header(each.value, ".");
  }
  search.add_file(job.main_file);
  search.finish();
}

void add_header_folders(const compile_job& job, bool with_contents, build_inputs& to) {
  for (const compiler_option& each : job.options) {
    if (each.kind == option_kind::header_folder) to.add_tree(each.value, with_contents);
  }
}

}  // namespace

void add_listed_headers(const compile_job& job, const std::vector<std::string>& folders,
                        const std::vector<std::string>& read, build_inputs& to) {
  std::set<std::string> listed = {header_identity(job.main_file)};
  include_search search(
      folders,
      [&](const std::string& path) { return to.add_tried(path) ? header_identity(path) : ""; },
      [&](const std::string& file) {
        return listed.count(file) != 0 ? directives_in(read_file(file)) : directives();
      });
  for (const std::string& file : read) {
    to.add_read(file);
    if (!file_exists(file)) continue;
    listed.insert(header_identity(file));
    search.add_file(file);
    // A macro may have put its name together.
    for (const std::string& folder : folders) {
      if (starts_with(file, folder + '/'))
        search.add_header(file.substr(file.find_first_not_of('/', folder.size())), "");
    }
  }
  search_from_job(job, search);
  if (search.has_computed_test()) add_header_folders(job, false, to);
}

void add_reachable_headers(const compile_job& job, const std::vector<std::string>& folders,
                           build_inputs& to) {
  include_search search(
      folders,
      [&](const std::string& path) -> std::string {
        if (!to.add_tried(path)) return "";
        to.add_read(path);
        return header_identity(path);
      },
      [](const std::string& file) { return directives_in(read_file(file)); });
  search_from_job(job, search);
  if (!search.computed_name().empty()) add_header_folders(job, true, to);
  if (search.may_compute_absolute_path()) to.give_up();
}

}  // namespace sdk
}  // namespace gpusweep
