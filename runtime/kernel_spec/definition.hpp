#pragma once

#include <map>
#include <string>
#include <vector>

#include "sdk/api/cell.hpp"
#include "sdk/workload/kernel_descriptor.hpp"

// An entry of an experiment's `kernels:`, as the orchestrator checked it and sends it with each
// cell. Numbers are still expressions, and paths are relative to the experiment's file. What was
// left out is empty.
namespace gpusweep {
namespace sdk {

using text_list = std::vector<std::string>;

const std::size_t most_stages = 16;
const std::size_t most_arguments = 64;  // of one stage

// What a texture or a surface adds to a buffer.
struct image_definition {
  std::string texel;
  bool in_array = false;
  bool is_layered = false;
  bool interpolates = false;
  bool has_unit_coordinates = false;
  bool reads_as_unit = false;  // whole numbers are read as reals from 0 or -1 to 1
  std::string address;         // `wrap`, `clamp`, `mirror` or `border`
};

enum class argument_kind : std::uint8_t { numbers, structure, texture, surface, stream, null };

// In the order of `role`, as the file spells them.
const char* const role_names[] = {"in", "out", "inout", "scratch"};

// An argument, a symbol, or a field of either.
struct argument_definition {
  bool is(argument_kind what) const { return kind == what; }
  bool has_star() const { return type.find('*') != std::string::npos; }
  bool reads() const { return has_role && is_input(use); }
  bool is_image() const { return is(argument_kind::texture) || is(argument_kind::surface); }

  std::string name;
  std::string label;  // in expressions and among buffers: its name, or its path if names clash
  argument_kind kind = argument_kind::numbers;
  std::string type;
  text_list value;  // one for each number
  text_list count;  // the length, or the width, height and depth
  bool pitched = false;
  bool has_role = false;  // a buffer has one, and another name for a buffer may
  role use = role::in;
  std::string fill;  // `random`, `index` or an expression
  text_list range;   // of random values
  std::string file;
  bool states_reset = false;
  bool is_reset = false;
  bool is_partial = false;
  std::string same_as;
  image_definition image;
  std::vector<argument_definition> fields;
};

// A path in an option, or in a variable of the compiler's, whose files travel.
struct carried_path {
  std::string written;
  std::string path;
  bool is_of_environment;
};

// One __global__ function, or one host function.
struct stage_definition {
  std::string name;
  std::string source;   // a capture may have none
  std::string capture;  // with it, `arguments` only tell their number
  std::string function;
  bool is_call = false;
  bool on_host = false;  // a call that takes host memory
  text_list libraries;
  text_list defines;
  text_list include_dirs;
  text_list options;
  std::vector<carried_path> carried;
  text_list extent;
  text_list threads;  // these two replace the cell's
  text_list blocks;
  text_list cluster;
  bool is_cooperative = false;
  std::string shared_bytes;
  std::string bytes;
  std::string flops;
  std::vector<argument_definition> arguments;
  std::vector<argument_definition> symbols;
};

// One of all that a stage describes.
struct described_item {
  const argument_definition* given;
  const argument_definition* parent;  // null for an argument or a symbol
  std::string path;                   // "p.inner.x"
  bool is_symbol;                     // or part of one
};

// The arguments and then the symbols, each followed by its fields.
std::vector<described_item> items_of(const stage_definition& stage);

struct file_definition {
  std::string path;
  std::string digest;  // its name in the target's cache
  bool is_source = false;
  bool is_linked = false;  // a library, an object or a linker script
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
  bool is_off = false;  // `check: false`: not even another version or variant is held against it

  bool is_of_capture = false;  // the cell's launch then settles the `files`

  // It may still state how closely another version or variant must agree.
  bool empty() const { return against.empty() && files.empty() && !is_of_capture; }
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
