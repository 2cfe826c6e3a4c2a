#pragma once

#include <filesystem>
#include <functional>
#include <ostream>
#include <string>
#include <string_view>

namespace gpusweep {

// These throw environment_error.

std::string read_whole(const std::filesystem::path& file);

// A reader sees the old file or the new one, never a part.
void write_whole(const std::filesystem::path& file,
                 const std::function<void(std::ostream&)>& write);

// Likewise, and makes the file's directory.
void write_whole(const std::filesystem::path& file, std::string_view bytes);

// Removed, with all that it holds, when this is destroyed.
class scratch_directory {
 public:
  explicit scratch_directory(std::string_view prefix = "gpusweep-");
  ~scratch_directory();
  scratch_directory(const scratch_directory&) = delete;
  scratch_directory& operator=(const scratch_directory&) = delete;

  [[nodiscard]] std::filesystem::path path(const std::string& name = "") const {
    return root_ / name;
  }

 private:
  std::filesystem::path root_;
};

}  // namespace gpusweep
