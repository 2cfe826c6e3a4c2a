#include "sdk/cuda/subject.hpp"

#include "kernel_spec/definition.hpp"

namespace gpusweep {
namespace sdk {

output_judge subject::judge(const verification_pass& pass, bool clears) const {
  return [this, pass, clears](const std::vector<pattern_tile>& before, const output_reader& read) {
    check_outputs(descriptor(), clears ? with_outputs_zeroed(descriptor(), before) : before, pass,
                  read);
  };
}

std::vector<output_judge> subject::judges(const std::vector<verification_pass>& passes,
                                          bool clears) const {
  std::vector<output_judge> all;
  all.reserve(passes.size());
  for (const verification_pass& each : passes) all.push_back(judge(each, clears));
  return all;
}

std::unique_ptr<subject> make_subject(const cell& cell, std::size_t lanes) {
  return has_own_kernel(cell) ? make_own_subject(cell, lanes) : make_builtin_subject(cell, lanes);
}

}  // namespace sdk
}  // namespace gpusweep
