#pragma once

#include <string>

#include "base/text.hpp"
#include "model/secrets/secrets.hpp"

namespace gpusweep {

// The name that a program gives to a row or a benchmark, without secrets or values of `env`. Names
// that differ stay apart, so that their figures aren't pooled.
inline std::string concealed_name(const std::string& name) {
  const std::string shown = masked_output(name);
  return shown == name ? name : replace_all(shown, "***", stand_in_for(name));
}

}  // namespace gpusweep
