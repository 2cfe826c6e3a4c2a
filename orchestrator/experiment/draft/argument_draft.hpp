#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "kernel_spec/source/source_outline.hpp"

namespace gpusweep {

// Guesses the `args` and `symbols` of one kernel. Every whole number is one size, and every buffer
// is large enough for three such dimensions.
class argument_draft {
 public:
  // `types` are the values of the kernel's template parameters.
  argument_draft(const sdk::source_outline& source, const sdk::function_outline& kernel,
                 std::map<std::string, std::string> types);

  // Whether the kernel, or any __device__ function, has these tokens in a row.
  [[nodiscard]] bool has(const std::vector<std::string>& tokens) const;

  // It takes one count, and multiplies nothing by it. Then `elements` is that and every length.
  [[nodiscard]] bool is_linear() const { return is_linear_; }

  // Lines of YAML.
  [[nodiscard]] std::string arguments() const;
  [[nodiscard]] std::string symbols() const;

 private:
  enum class place : std::uint8_t { argument, field, column };

  [[nodiscard]] std::string plain_type(const std::string& written) const;
  [[nodiscard]] std::string item(const sdk::declaration& declared, place where, int depth) const;
  [[nodiscard]] std::string number_keys(const sdk::declaration& declared, place where) const;
  [[nodiscard]] std::string image_keys(bool is_surface) const;
  [[nodiscard]] std::string buffer_keys(const sdk::declaration& declared) const;

  const sdk::source_outline* source_;
  const sdk::function_outline* kernel_;
  std::map<std::string, std::string> types_;
  bool is_linear_ = false;
};

}  // namespace gpusweep
