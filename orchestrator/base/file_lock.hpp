#pragma once

#include <filesystem>

namespace gpusweep {

// An exclusive lock on a file, which is made if need be. The system releases it when the process
// ends, however it does.
class file_lock {
 public:
  // Doesn't wait. Throws environment_error if the file can't be opened.
  explicit file_lock(const std::filesystem::path& file);
  ~file_lock();
  file_lock(const file_lock&) = delete;
  file_lock& operator=(const file_lock&) = delete;

  // False if another process has it.
  [[nodiscard]] bool is_held() const { return held_; }

 private:
  int descriptor_;
  bool held_;
};

}  // namespace gpusweep
