#pragma once

#include <vector>

#include "kernel_spec/buffer_elements.hpp"

namespace gpusweep {
namespace sdk {

// What an output's values are like, apart from those that were never written.
struct value_profile {
  std::size_t written = 0;
  std::size_t finite = 0;
  double least = 0;
  double most = 0;
  double magnitude = 0;  // the median size of those that aren't 0

  double largest() const { return most > -least ? most : -least; }
  double undefined_share() const {
    return written == 0 ? 0 : static_cast<double>(written - finite) / static_cast<double>(written);
  }
};

// From every element, or from a spread of them.
value_profile profile_of(const own_buffer& column, const buffer_reader& read, bool every_element);

// Of an output that counts only by its total.
value_profile profile_of_sum(const own_buffer& column, const buffer_reader& read);

// The indices must ascend.
std::vector<double> values_at(const own_buffer& column, const buffer_reader& read,
                              const std::vector<std::size_t>& indices);

// All that was written and is a number, in ascending order.
std::vector<double> sorted_values(const own_buffer& column, const buffer_reader& read);

// The numbers of each item, over several outputs. NaN counts as infinite, so that they can be
// sorted.
using item_list = std::vector<std::vector<double>>;
void add_to_items(item_list& items, const own_buffer& column, const buffer_reader& read);

}  // namespace sdk
}  // namespace gpusweep
