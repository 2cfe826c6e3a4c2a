#include "sdk/program/kept_files.hpp"

#include <sys/stat.h>
#include <unistd.h>
#include <algorithm>
#include <cctype>
#include <cmath>
#include <ctime>
#include <map>
#include <sstream>

#include "protocol/launcher.hpp"
#include "protocol/secrets.hpp"
#include "sdk/program/outside_products.hpp"
#include "sdk/program/start_times.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"
#include "support/system_files.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// Beyond the compilers' caches, these find their files by content, or hold what was downloaded.
const char* const tools_folders =
    "/__pycache__/ /ComputeCache/ /.triton/ /torchinductor /torch_extensions/ /.cache/torch/ "
    "/huggingface/ /models-- /datasets-- /.cupy/ /.keras/ /.cache/matplotlib/ /fontconfig/ "
    "/mesa_shader_cache /.cargo/ /.rustup/ /pkg/mod/ /.m2/ /.gradle/ /.conan /.cache/bazel/ "
    "/node_modules/ /.git/";
const char* const tools_variables =
    "CCACHE_DIR SCCACHE_DIR PIP_CACHE_DIR UV_CACHE_DIR GOCACHE GOMODCACHE CARGO_HOME "
    "PYTHONPYCACHEPREFIX CUDA_CACHE_PATH TRITON_CACHE_DIR TORCHINDUCTOR_CACHE_DIR TORCH_HOME "
    "TORCH_EXTENSIONS_DIR PYTORCH_KERNEL_CACHE_PATH CUPY_CACHE_DIR NUMBA_CACHE_DIR "
    "JAX_COMPILATION_CACHE_DIR HF_HOME HF_HUB_CACHE HF_DATASETS_CACHE HUGGINGFACE_HUB_CACHE "
    "TRANSFORMERS_CACHE MPLCONFIGDIR";

std::vector<std::string> pieces_between(const std::string& text, char separator) {
  std::vector<std::string> all;
  std::istringstream stream(text);
  for (std::string each; std::getline(stream, each, separator);) all.push_back(each);
  return all;
}

// The agent is this worker's parent. It starts before the target's `before` puts files in place.
double start_of_agent() {
  return std::fmin(start_of_process(concat(getppid())), seconds_on(CLOCK_REALTIME));
}

// As .cache, appcache and APP_CACHE_DIR do.
bool speaks_of_cache(std::string name) {
  for (char& c : name) {
    const auto byte = static_cast<unsigned char>(c);
    c = std::isalpha(byte) != 0 ? static_cast<char>(std::tolower(byte)) : ' ';
  }
  return contains(name + ' ', "cache ") || contains(name, "cachedir");
}

// As a cache that goes by content has in its paths.
bool has_digest(const std::string& path) {
  const std::size_t shortest = 32;
  std::size_t length = 0;
  for (const unsigned char c : path) {
    length = std::isalnum(c) != 0 ? length + 1 : 0;
    if (length == shortest) return true;
  }
  return false;
}

std::string record_of_product(const std::string& path) {
  return concat(cache_directory(), "/products/", protocol::short_digest(path),
                protocol::short_digest(path + path));
}

class kept_finder {
 public:
  kept_finder(const program_job& job, const settings& options, const file_log& built,
              const file_log& run, const std::string& beginning)
      : products_(job, options), built_(&built), run_(&run), start_of_agent_(start_of_agent()) {
    struct stat status = {};
    stat(beginning.c_str(), &status);
    start_of_build_ = seconds_in(status.st_ctim);
    std::vector<std::string> variables;
    for (char* const* entry = environ; *entry != nullptr; ++entry) variables.emplace_back(*entry);
    for (const program_job::command* each : {&job.build, &job.run})
      variables.insert(variables.end(), each->variables.begin(), each->variables.end());
    for (const std::string& each : variables) {
      const std::string value = each.substr(each.find('=') + 1);
      if (starts_with(value, "/") && file_exists(value))
        folders_.emplace(each.substr(0, each.find('=')), real_path(value) + '/');
    }
    for (const std::string& path : built.written) {
      if (built.read.count(path) == 0 && run.read.count(path) == 0) continue;  // such as a log
      const std::string folder = directory_of(path);
      const bool is_general = folder == environment_value("HOME") || folder == "/tmp" ||
                              folder == environment_value("TMPDIR");
      if (!is_general && has_contents(path, status) &&
          seconds_in(status.st_ctim) >= start_of_build_)
        build_folders_.insert(folder + '/');
    }
  }

  protocol::message message_for(const std::string& path, double start_of_comparison) const {
    struct stat status = {};
    if (!has_contents(path, status)) return {};
    // A cache dates the entries that it uses, so as to drop the others first.
    if (run_->touched.count(path) != 0 || built_->touched.count(path) != 0)
      return has_digest(path) ? protocol::message() : protocol::message{"product", path};
    const std::vector<std::string> names = cache_names(path);
    const bool is_written = run_->written.count(path) != 0 || built_->written.count(path) != 0;
    if (seconds_in(status.st_ctim) >= start_of_build_) {
      if (run_->appended.count(path) != 0 || built_->appended.count(path) != 0) return {};
      if (is_written && !has_digest(path)) remember_product(path);
      // A program may load its cache, and always store it again.
      const bool is_stored_again = run_->written.count(path) != 0 && run_->found.count(path) != 0 &&
                                   built_->written.count(path) == 0 && !names.empty();
      return is_stored_again ? protocol::message{"product", path} : protocol::message();
    }
    if (is_of_build_system(path)) return {};
    const double written = seconds_in(status.st_mtim);
    if (written >= start_of_comparison && written < start_of_agent_ && !has_digest(path))
      remember_product(path);
    if (file_exists(record_of_product(path))) return {"product", path};
    protocol::message made = {"kept", path};
    if (run_->tested.count(path) != 0 || built_->tested.count(path) != 0)
      made.insert(made.end(), names.begin(), names.end());
    return made;
  }

 private:
  bool has_contents(const std::string& path, struct stat& status) const {
    return lstat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
           !is_of_tool(path);
  }

  bool is_of_tool(const std::string& path) const {
    static const std::vector<std::string> parts = pieces_between(tools_folders, ' ');
    for (const char* start : {"/proc/", "/sys/", "/run/", "/var/log/"}) {
      if (starts_with(path, start)) return true;
    }
    for (const auto& each : folders_) {
      if (starts_with(path, each.second) &&
          contains(concat(' ', tools_variables, ' '), concat(' ', each.first, ' ')))
        return true;
    }
    return products_.is_in_copy_or_cache(path) || starts_with(path, cache_directory() + '/') ||
           std::any_of(parts.begin(), parts.end(),
                       [&](const std::string& part) { return contains(path, part); });
  }

  // A build that has just made other files in that tree has left this one as up to date.
  bool is_of_build_system(const std::string& path) const {
    const std::string folder = directory_of(path) + '/';
    return std::any_of(build_folders_.begin(), build_folders_.end(), [&](const std::string& each) {
      return starts_with(folder, each) || starts_with(each, folder);
    });
  }

  // Those by which a program may speak of the cache that holds it.
  std::vector<std::string> cache_names(const std::string& path) const {
    std::vector<std::string> all;
    for (const auto& each : folders_) {
      if (speaks_of_cache(each.first) && each.first != "XDG_CACHE_HOME" &&
          starts_with(path + '/', each.second))
        all.push_back(each.first);
    }
    bool is_inside = false;
    for (const std::string& name : pieces_between(path, '/')) {
      is_inside = is_inside || speaks_of_cache(name);
      if (is_inside && name != ".cache") all.push_back(name);
    }
    return all;
  }

  outside_products products_;
  const file_log* built_;
  const file_log* run_;
  double start_of_agent_;
  double start_of_build_ = 0;
  std::multimap<std::string, std::string> folders_;  // by the variables that give them
  std::set<std::string> build_folders_;              // in which the build has written
};

}  // namespace

// A full disk is no reason to fail the observation.
void remember_product(const std::string& path) {
  try {
    if (!file_exists(record_of_product(path))) write_file(record_of_product(path), path);
  } catch (const std::runtime_error&) {
    return;
  }
}

double start_of_comparison(const settings& options) {
  const double now = seconds_on(CLOCK_REALTIME);
  if (!options.has(protocol::age_option)) return now;
  return now - static_cast<double>(options.count(protocol::age_option)) / 1e3;
}

std::vector<protocol::message> kept_files(const program_job& job, const settings& options,
                                          const file_log& built, const file_log& run,
                                          const std::string& beginning, double start) {
  const kept_finder finder(job, options, built, run, beginning);
  std::set<std::string> read = run.read;
  read.insert(built.read.begin(), built.read.end());
  std::vector<protocol::message> all;
  all.reserve(read.size());
  for (const std::string& path : read) all.push_back(finder.message_for(path, start));
  return all;
}

}  // namespace sdk
}  // namespace gpusweep
