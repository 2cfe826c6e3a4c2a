#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <ostream>
#include <string>
#include <string_view>

namespace gpusweep {

// These throw environment_error.

std::string read_whole(const std::filesystem::path& file);

bool is_sqlite_file(const std::filesystem::path& path);

// "GSWP", which the header of each of gpusweep's databases has.
inline constexpr int application_id = 0x47535750;
bool is_our_database(const std::filesystem::path& path);

void make_folder_for(const std::filesystem::path& file);

// Every file that a command writes goes through this. It makes the folder, keeps the mode of a file
// that is there, and throws input_error rather than replace a database. A reader sees the old file
// or the new one, never a part.
void write_whole(const std::filesystem::path& file,
                 const std::function<void(std::ostream&)>& write);

void write_whole(const std::filesystem::path& file, std::string_view bytes);

// Removes the scratch directories that killed processes of this user have left.
void remove_abandoned_scratch();

// Private to the user. It is removed, with all that it holds, when this is destroyed.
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
  int lock_ = -1;  // shows that its process is alive
};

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
