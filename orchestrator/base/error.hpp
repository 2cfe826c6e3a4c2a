#pragma once

#include <cstdint>
#include <stdexcept>

namespace gpusweep {

enum class exit_status : std::uint8_t {
  ok = 0,
  finding = 1,
  bad_input = 2,
  environment = 3,
  interrupted = 130
};

// The user can fix it by changing a file or the command line. Exit status 2.
class input_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The machine is at fault: no GPU, a broken installation, an unusable database. Exit status 3.
class environment_error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Ctrl-C or a termination signal. Exit status 130.
class interrupted_error : public std::runtime_error {
 public:
  interrupted_error() : std::runtime_error("interrupted") {}
};

}  // namespace gpusweep
