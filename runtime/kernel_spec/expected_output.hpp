#pragma once

#include <string>
#include <vector>

#include "kernel_spec/buffer_elements.hpp"
#include "kernel_spec/pipeline.hpp"
#include "kernel_spec/tolerance.hpp"

namespace gpusweep {
namespace sdk {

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
  bool matches(const unsigned char* found, element_type type, const unsigned char* wanted,
               const tolerance& allowed) const;
  void require_sum(const own_buffer& output, const buffer_reader& read, tolerance allowed) const;
  void require_members(const own_buffer& output, const buffer_reader& read) const;

  std::string name_;
  element_type type_;
  std::string origin_;
  check_definition check_;
  unsigned runs_;
  double magnitude_ = 0;
  std::vector<expected_output> members_;  // of an array of structs, which then has no values
  std::vector<window> windows_;
  std::vector<unsigned char> values_;  // of all the windows
  double sum_ = 0;
};

// What a file says that `output` must hold after one run. Throws std::invalid_argument.
expected_output expected_in_file(const own_buffer& output, const std::string& path,
                                 const cell_scope& scope, const check_definition& check);

}  // namespace sdk
}  // namespace gpusweep
