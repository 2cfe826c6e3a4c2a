#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "targets/installation.hpp"

namespace gpusweep {

// The sources from which a target builds its programs for one backend (runtime/build), with every
// generated file ready-made.
class bundle {
 public:
  // `library` is this installation's lib/gpusweep. Throws input_error for a plugin's bad `build`.
  bundle(const std::filesystem::path& library, const std::vector<manifest_ptr>& plugins,
         backend runs_on);

  // As installation::stamps.
  [[nodiscard]] const std::map<std::string, std::string>& stamps() const { return stamps_; }

  // The plugins that are built here for the backend, but have no sources to send.
  [[nodiscard]] const std::vector<std::string>& left_out() const { return left_out_; }

  void write_to(const std::filesystem::path& directory) const;

 private:
  void add_plugin(const manifest& plugin, backend runs_on);

  std::map<std::string, std::string> files_;
  std::map<std::string, std::string> stamps_;
  std::vector<std::string> left_out_;
  std::string kernel_digest_;
  std::string core_stamp_;
};

}  // namespace gpusweep
