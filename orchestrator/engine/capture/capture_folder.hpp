#pragma once

#include "engine/capture/kernel_source.hpp"
#include "engine/capture/taken_launch.hpp"

namespace gpusweep {

// The folder that holds captures, their data and their experiments. Writing throws
// environment_error, and never leaves a capture without its data.
class capture_folder {
 public:
  explicit capture_folder(std::filesystem::path path) : path_(std::move(path)) {}

  [[nodiscard]] std::filesystem::path experiment_path(const std::string& name) const {
    return path_ / (name + ".yaml");
  }

  // A capture of that name is replaced. Data that is only tried out isn't worth packing.
  void write(const std::string& name, const taken_launches& taken, bool packs) const;

  // Those of earlier captures that none names any more.
  void drop_unused_data() const;

  // The section `kernels` of its experiment. `source` may be null.
  [[nodiscard]] std::string kernels_text(const std::string& name,
                                         const kernel_source* source) const;

 private:
  std::filesystem::path path_;
};

}  // namespace gpusweep
