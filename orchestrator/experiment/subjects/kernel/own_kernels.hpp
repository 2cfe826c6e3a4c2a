#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "model/cell.hpp"

namespace gpusweep {

// What a worker needs to know about an entry of `kernels:`.
struct own_kernel {
  std::map<std::string, std::string> options;
  std::vector<kernel_file> files;
  std::set<std::string> compiled_in;  // cells that agree on parameters of these names share a build
  bool calls_host = false;
  bool needs_baseline = false;  // nothing else says what its outputs must be

  // Why its build may read more than `files` and the system's own headers and libraries, as in "it
  // reads /opt/x/include, which is outside the repository". Empty if `files` is whole.
  std::string unlisted_inputs;

  std::string shared_libraries;  // where they come from, and their digests
};

// The subject of a file with `kernels:`. A cell whose kernel is built in gets the plain answers.
struct own_kernels : subject_spec {
  std::map<std::string, own_kernel> by_name;
  std::vector<setting_ptr> shadowed_defaults;

  // Null if its kernel is built in.
  [[nodiscard]] const own_kernel* of(const cell& which) const;

  [[nodiscard]] inputs inputs_of(const cell& which) const override;
  [[nodiscard]] std::set<std::string> features(std::span<const cell> cells) const override;
  [[nodiscard]] std::span<const kernel_file> files_of(const cell& which) const override;
  [[nodiscard]] std::map<std::string, std::string> options_of(const cell& which) const override;
  [[nodiscard]] std::span<const setting_ptr> shadowed() const override { return shadowed_defaults; }
  [[nodiscard]] build_kind builds() const override { return build_kind::for_the_device; }
  [[nodiscard]] std::string build_name(const cell& which) const override;
  [[nodiscard]] std::string shared_libraries(const cell& which) const override;
  [[nodiscard]] abilities abilities_of(const cell& which) const override;
};

}  // namespace gpusweep
