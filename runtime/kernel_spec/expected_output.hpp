#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kernel_spec/pipeline.hpp"
#include "sdk/workload/verification.hpp"

namespace gpusweep {
namespace sdk {

// Gives `bytes` of one buffer from `offset` in host memory, valid until the next call.
using buffer_reader = std::function<const void*(std::size_t offset, std::size_t bytes)>;

// What one output of an own kernel must hold after a verification pass.
class expected_output {
 public:
  // Keeps what `source` holds now. `origin` names it in messages. Throws std::runtime_error if it
  // holds nothing that a comparison could fail on.
  expected_output(const own_buffer& source, const buffer_reader& read, std::string origin,
                  const check_definition& check, const verification_pass& pass);

  // Throws wrong_result.
  void require_in(const own_buffer& output, const buffer_reader& read) const;

 private:
  bool is_close(double found, double wanted) const;
  bool matches(const unsigned char* found, element_type type, const unsigned char* wanted) const;

  element_type type_;
  std::string origin_;
  bool of_sums_;
  double rtol_;
  double atol_;
  std::vector<window> windows_;
  std::vector<unsigned char> values_;  // of all the windows
  double sum_ = 0;
};

// What a file says that `output` must hold after one run. Throws std::invalid_argument.
expected_output expected_in_file(const own_buffer& output, const std::string& path,
                                 const cell_scope& scope, const check_definition& check);

}  // namespace sdk
}  // namespace gpusweep
