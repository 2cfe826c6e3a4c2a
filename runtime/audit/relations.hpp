#pragma once

#include <string>
#include <vector>

#include "audit/value_profile.hpp"

namespace gpusweep {
namespace sdk {

struct unordered_output {
  const own_buffer* column;
  buffer_reader read;
};

// Something about one run's outputs that may be the same in every run, in whatever order they come.
struct relation {
  std::string breach;  // says how a kernel differs from a reference that keeps it
  item_list values;

  bool is_like(const relation& other) const;
};

// Which values share an item or a place, as a key and its weight do. Then, for each output of whole
// numbers, what it points to in the others, as an inverse map or a list of slots does.
std::vector<relation> relations_among(const std::vector<unordered_output>& outputs);

}  // namespace sdk
}  // namespace gpusweep
