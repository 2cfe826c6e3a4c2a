#include "worker/file_store.hpp"

#include <sys/stat.h>
#include <stdexcept>

#include "support/system.hpp"

namespace gpusweep {
namespace worker {
namespace {

std::string path_of(const std::string& digest) {
  if (digest.empty() || digest.find_first_not_of("0123456789abcdef-") != std::string::npos)
    throw std::runtime_error("a file's digest is garbled");
  return sdk::cached_file(digest);
}

}  // namespace

// A power cut can leave a file that was renamed into place empty.
bool file_store::has(const std::string& digest, const std::string& size) {
  struct stat status;
  return stat(path_of(digest).c_str(), &status) == 0 && std::to_string(status.st_size) == size;
}

void file_store::keep_as(const std::string& digest) {
  std::string whole;
  whole.swap(parts_);
  sdk::write_file(path_of(digest), whole);
}

}  // namespace worker
}  // namespace gpusweep
