#pragma once

#include <cstddef>
#include <string>
#include <vector>

// As much of PTX as it takes to follow values and branches through a kernel.
namespace gpusweep {
namespace sdk {

struct ptx_instruction {
  std::string opcode;                 // "ld.global.f32"
  std::string guard;                  // the predicate that it depends on, if any
  std::vector<std::string> operands;  // as written
  std::vector<std::string> written;   // registers
  std::vector<std::string> read;      // registers, with the guard
  bool is_inline_asm;

  // Whether it is this operation, or has this modifier: "ld", "global".
  bool is(const std::string& operation) const;
  bool has(const std::string& modifier) const;
};

struct ptx_block {
  std::vector<ptx_instruction> instructions;
  std::vector<std::size_t> successors;
};

struct ptx_function {
  std::string name;
  bool is_kernel;
  std::vector<ptx_block>
      blocks;  // the first is where it starts, and the last, empty, where it ends
};

std::vector<ptx_function> parse_ptx(const std::string& text);

struct ptx_variable {
  std::string name;
  bool starts_as_zeros;
};

// Its __device__ variables, apart from gpusweep's own and the compiler's strings.
std::vector<ptx_variable> device_variables(const std::string& text);

}  // namespace sdk
}  // namespace gpusweep
