#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>

struct gzFile_s;  // NOLINT(readability-identifier-naming): the name that zlib gives it

namespace gpusweep {

// The bytes of a file or a pipe, which are unzipped if they are gzipped. It throws an input_error
// without the file's name.
class unzipped_file {
 public:
  explicit unzipped_file(const std::filesystem::path& path);

  // The first bytes, or all of a short file. read() gives them too.
  [[nodiscard]] const std::string& start() const { return start_; }
  [[nodiscard]] bool is_gzipped() const;

  // Gives the number of bytes, which is 0 only at the end.
  std::size_t read(std::span<char> into);

  // Writes all that is unread to a file.
  void copy_to(const std::filesystem::path& copy, std::size_t most_gibibytes);

 private:
  std::size_t read_file(std::span<char> into);

  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string start_;
  std::size_t given_ = 0;  // of start_
};

}  // namespace gpusweep
