#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace gpusweep {
namespace sdk {

// Its message is what the compiler printed.
class compile_error : public std::runtime_error {
 public:
  explicit compile_error(const std::string& log) : std::runtime_error(log) {}
};

struct compiled_program {
  std::string entry;  // the kernel's name for the driver
  std::string ptx;
  std::string image;     // a cubin; from an old NVRTC, the PTX again; or a shared library
  std::string warnings;  // one in each line
  std::string compiler;
};

// A program whose files are on disk.
struct compile_job {
  std::string directory;  // for whatever the compiler writes
  std::string main_file;
  std::string function;
  std::vector<std::string> options;
  std::string architecture;  // "87" for an Orin, or "90a"
  bool is_library;
  std::vector<std::string> libraries;
};

class compiler {
 public:
  compiler() = default;
  compiler(const compiler&) = delete;
  compiler& operator=(const compiler&) = delete;
  virtual ~compiler() = default;

  // With its version: "NVRTC 13.0".
  virtual std::string name() const = 0;

  // Throws compile_error. The `warnings` are all that it printed.
  virtual compiled_program compile(const compile_job& job) const = 0;
};

// Null where the target lacks it.
std::unique_ptr<compiler> find_nvrtc();
std::unique_ptr<compiler> find_nvcc();

// The job's options, and the newest dialect of this CUDA release unless they choose one.
std::vector<std::string> options_for(const compile_job& job, int major_version);

}  // namespace sdk
}  // namespace gpusweep
