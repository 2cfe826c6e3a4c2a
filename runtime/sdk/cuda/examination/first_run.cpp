#include "sdk/cuda/examination/first_run.hpp"

#include <unistd.h>
#include <cstdio>

#include "support/failure.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// The driver prints a failed assertion to stderr, for each thread, and keeps it nowhere else.
class diverted_errors {
 public:
  diverted_errors() : file_(std::tmpfile()), original_(dup(STDERR_FILENO)) {
    if (file_ != nullptr && original_ >= 0) dup2(fileno(file_), STDERR_FILENO);
  }
  ~diverted_errors() {
    if (original_ >= 0) {
      dup2(original_, STDERR_FILENO);
      close(original_);
    }
    if (file_ != nullptr) static_cast<void>(std::fclose(file_));
  }
  diverted_errors(const diverted_errors&) = delete;
  diverted_errors& operator=(const diverted_errors&) = delete;

  // Without the folder in which the source was compiled.
  std::string first_line() const {
    char text[1024] = {};
    if (file_ == nullptr || pread(fileno(file_), text, sizeof(text) - 1, 0) <= 0) return "";
    const std::string line = std::string(text).substr(0, std::string(text).find('\n'));
    const std::string folder = "/sources/";
    return contains(line, folder) ? line.substr(line.find(folder) + folder.size()) : line;
  }

 private:
  std::FILE* file_;
  int original_;
};

}  // namespace

void take_first_run(const rehearsal& trial) {
  const own_kernel& kernel = trial.played();
  const std::unique_ptr<diverted_errors> printed(
      kernel.has_in_ptx("__assertfail", false) ? new diverted_errors : nullptr);
  try {
    trial.run_again();
  } catch (const unsupported&) {
    throw;
  } catch (const std::runtime_error& error) {
    const std::string cause = error.what();
    if (printed && contains(cause, "cudaErrorAssert"))
      throw std::runtime_error("an assertion failed on the device: " + printed->first_line());
    // A grid's barrier lives at an address in these registers, and traps if there is none.
    if (contains(cause, "cudaErrorLaunchFailure") && kernel.has_in_ptx("%envreg", true)) {
      throw std::runtime_error(cause +
                               "; a kernel that calls grid.sync() needs `cooperative: true`");
    }
    throw;
  }
}

}  // namespace sdk
}  // namespace gpusweep
