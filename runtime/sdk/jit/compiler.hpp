#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernel_spec/source/compiler_options.hpp"
#include "sdk/jit/build_inputs.hpp"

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
  std::string other_code;  // a fat binary that a library is to run in place of its own
};

// A program whose files are on disk.
struct compile_job {
  std::string directory;                 // for whatever the compiler writes
  std::string sources;                   // where the experiment's file would be
  std::vector<std::string> own_folders;  // which hold all that has travelled
  std::string main_file;
  std::string function;
  std::vector<compiler_option> options;
  std::vector<std::string> variables;  // NAME=VALUE, instead of the environment's
  std::string architecture;            // "87" for an Orin, or "90a"
  bool is_library = false;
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

  // Tells this installation of it from others.
  virtual std::string identity() const = 0;

  // Adds all of the target's files that the result depends on to `read`. Throws compile_error. The
  // `warnings` are all that it printed.
  virtual compiled_program compile(const compile_job& job, build_inputs& read) const = 0;

  // A fat binary for the PTX's own target, or nothing if it makes none. Throws compile_error.
  virtual std::string assemble(const std::string& /*ptx*/) const { return ""; }
};

// Null where the target lacks it.
std::unique_ptr<compiler> find_nvrtc();
std::unique_ptr<compiler> find_nvcc();

bool has_option(const compile_job& job, const std::string& name);

// The option for the newest dialect of a CUDA release.
std::string default_dialect(int major_version);

// As nvcc and NVRTC take it: "-Iinclude", "-std=c++17". A macro's commas aren't escaped.
std::string word_for(const compiler_option& option);

}  // namespace sdk
}  // namespace gpusweep
