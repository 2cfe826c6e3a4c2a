#pragma once

#include <map>
#include <string>
#include <vector>

#include "sdk/api/cell.hpp"

// An entry of an experiment's `kernels:`, as the orchestrator checked it and sends it with each
// cell. Numbers are still expressions, and paths are relative to the experiment's file. What was
// left out is empty.
namespace gpusweep {
namespace sdk {

using text_list = std::vector<std::string>;

const std::size_t most_stages = 16;
const std::size_t most_arguments = 64;  // of one stage

struct argument_definition {
  std::string name;
  std::string type;
  text_list value;  // one for each lane
  text_list count;  // the length, or the width, height and depth
  bool pitched = false;
  std::string role;
  std::string fill;  // `random`, `index` or a constant
  text_list range;   // of random values
  std::string file;
};

// One __global__ function.
struct stage_definition {
  std::string name;
  std::string source;
  std::string function;
  text_list defines;
  text_list include_dirs;
  text_list options;
  text_list extent;
  text_list threads;  // these two replace the cell's
  text_list blocks;
  std::string shared_bytes;
  std::string bytes;
  std::string flops;
  std::vector<argument_definition> arguments;
};

struct file_definition {
  std::string path;
  std::string digest;  // its name in the target's cache
  bool is_source = false;
};

struct expected_file {
  std::string argument;
  std::string path;
};

struct check_definition {
  std::vector<stage_definition> against;
  std::vector<expected_file> files;
  std::string rtol;
  std::string atol;
  bool of_sums = false;

  bool empty() const { return against.empty() && files.empty(); }
};

struct kernel_definition {
  std::vector<stage_definition> stages;
  check_definition check;
  std::vector<file_definition> files;
};

// To options of a request, and back.
std::map<std::string, std::string> options_of(const kernel_definition& kernel);
kernel_definition definition_in(const settings& options);
bool has_own_kernel(const cell& cell);

}  // namespace sdk
}  // namespace gpusweep
