#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "sdk/api/gpusweep_plugin.h"

namespace gpusweep {
namespace sdk {

// Named values as the worker passes them. Asking for a missing one without a fallback throws.
class settings {
 public:
  settings() = default;
  settings(const gpusweep_pair* pairs, std::uint32_t count);

  bool has(const std::string& name) const;
  bool is(const std::string& name, const std::string& value) const;
  const std::string& text(const std::string& name) const;
  void set(const std::string& name, const std::string& value);
  const std::map<std::string, std::string>& all() const { return values_; }

  // Counts, sizes in bytes, and durations in nanoseconds.
  std::uint64_t count(const std::string& name) const;
  std::uint64_t count_or(const std::string& name, std::uint64_t otherwise) const;

  // A comma-separated list.
  std::vector<std::uint64_t> counts(const std::string& name) const;

 private:
  std::map<std::string, std::string> values_;
};

// A cell's parameters, and the options of this round (see gpusweep_plugin.h).
class cell : public settings {
 public:
  cell() = default;
  explicit cell(const gpusweep_request& request)
      : settings(request.parameters, request.parameter_count),
        options_(request.options, request.option_count) {}

  const settings& options() const { return options_; }
  void set_option(const std::string& name, const std::string& value) { options_.set(name, value); }

  // The cell of the kernel that a parameter of the type `kernel` names, with this round's options.
  cell of_kernel(const std::string& parameter) const;

 private:
  settings options_;
};

}  // namespace sdk
}  // namespace gpusweep
