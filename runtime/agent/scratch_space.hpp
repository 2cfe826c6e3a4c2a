#pragma once

#include <string>

namespace gpusweep {
namespace agent {

// A directory for what must outlast a worker but not the run, such as a program's build.
//
// A process that works in it and can outlive its worker holds a shared flock() on the directory,
// so that the next cell isn't measured beside it.
class scratch_space {
 public:
  // Makes it on first use, under TMPDIR or /tmp. Throws std::runtime_error.
  const std::string& path();

  // Waits until nothing works in it. False if something still does after half a minute.
  bool await_idle() const;

  void remove();

 private:
  std::string path_;
};

}  // namespace agent
}  // namespace gpusweep
