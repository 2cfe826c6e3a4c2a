#pragma once

#include <string>

namespace gpusweep {
namespace worker {

// The files of experiments' own kernels, in this machine's cache, by their digests. These throw
// std::runtime_error.
class file_store {
 public:
  static bool has(const std::string& digest, const std::string& size);

  // A file comes in parts, and appears only when it is whole.
  void append(const std::string& bytes) { parts_ += bytes; }
  void keep_as(const std::string& digest);

 private:
  std::string parts_;
};

}  // namespace worker
}  // namespace gpusweep
