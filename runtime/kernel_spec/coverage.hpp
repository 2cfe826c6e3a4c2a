#pragma once

#include <string>
#include <vector>

#include "kernel_spec/buffer_elements.hpp"

namespace gpusweep {
namespace sdk {

// How much of an output a run writes. Poison may also be a result, such as -1, so an element counts
// as unwritten only if it keeps its poison in one run and its zeros in another.
class coverage {
 public:
  // After the run on poisoned outputs.
  coverage(const own_buffer& output, const buffer_reader& read);

  // Whether the second run is needed.
  bool is_doubtful() const { return !kept_.empty(); }

  // After the run on zeroed outputs. Gives a note if most of the output is unwritten. Throws
  // wrong_result if that is for want of threads, of which there were so many, or 0 if unknown.
  std::string verdict(const buffer_reader& read, std::uint64_t threads) const;

 private:
  const own_buffer* output_;
  std::vector<bool> kept_;
};

}  // namespace sdk
}  // namespace gpusweep
