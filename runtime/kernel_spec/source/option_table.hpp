#pragma once

#include <string>
#include <vector>

#include "kernel_spec/source/compiler_options.hpp"

namespace gpusweep {
namespace sdk {

enum class option_value : std::uint8_t {
  none,
  one,       // after `=`, or in the next word
  attached,  // also right after the name, as in -Iinclude
};

struct known_option {
  std::string name;
  std::string long_name;
  option_value takes;
  option_kind kind;
};

// The options of a tool that name files, take a value, or can't simply be passed on.
const std::vector<known_option>& options_known_to(option_tool tool);

}  // namespace sdk
}  // namespace gpusweep
