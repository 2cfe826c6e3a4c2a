#pragma once

#include <map>
#include <string>

#include "protocol/capture.hpp"

namespace gpusweep {

// A capture with all its data, by their names.
struct taken_launches {
  protocol::capture kernel;
  std::map<std::string, std::string> data;

  [[nodiscard]] std::uint64_t bytes() const;
};

// From the attachments of the step `cut`. Each buffer gets the type that the kernel's signature
// gives it, or else the one that its outputs look like. Whole numbers are compared exactly.
taken_launches launch_in(std::map<std::string, std::string> attachments);

// With the attachments of protocol::capture_roles_option. What the kernel writes without reading it
// then starts as paint, so that a kernel which leaves it out is wrong.
void give_roles(taken_launches& one, const std::map<std::string, std::string>& attachments);

// Its data gets the names under which it is stored.
void add_launch(taken_launches one, taken_launches& to);

}  // namespace gpusweep
