#pragma once

#include <cstdint>
#include <vector>

#include "kernel_spec/buffer_elements.hpp"

namespace gpusweep {
namespace sdk {

// What stays the same about where an output's values lie, over runs of a reference that gives them
// in another order each time. Values may be shuffled within buckets, and never between them.
class placement {
 public:
  void add_run(const own_buffer& column, const buffer_reader& read);

  // Whether much is written here that the reference always leaves, or the other way round.
  bool fills_other_places(const own_buffer& column, const buffer_reader& read) const;

  // Whether values have crossed the borders that none crossed in the reference. Those may be the
  // ends of buckets, or only follow from the order in which its blocks happen to run.
  bool crosses_borders(const own_buffer& column, const buffer_reader& read) const;

 private:
  struct contents {
    contents() = default;
    contents(const own_buffer& column, const buffer_reader& read);

    std::vector<bool> is_written;
    std::vector<std::uint64_t> hash_so_far;  // of the values up to each place, in any order
  };

  std::size_t places_unlike(const contents& other) const;

  contents first_;
  std::size_t most_unlike_ = 0;
  std::vector<bool> is_border_;
};

}  // namespace sdk
}  // namespace gpusweep
