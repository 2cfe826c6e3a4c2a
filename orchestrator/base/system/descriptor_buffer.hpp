#pragma once

#include <array>
#include <streambuf>

namespace gpusweep {

// Writes a stream to a file descriptor. Unlike the standard buffers, it keeps the cause of a
// failure.
class descriptor_buffer : public std::streambuf {
 public:
  explicit descriptor_buffer(int descriptor) : descriptor_(descriptor) {
    setp(held_.data(), held_.data() + held_.size());
  }

  // The errno of the first write that failed, or 0.
  [[nodiscard]] int error() const { return error_; }

 protected:
  int_type overflow(int_type next) override;
  int sync() override;

 private:
  int descriptor_;
  int error_ = 0;
  std::array<char, 65536> held_{};
};

}  // namespace gpusweep
