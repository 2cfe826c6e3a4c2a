#include "base/system/descriptor_buffer.hpp"

#include <unistd.h>
#include <cerrno>

namespace gpusweep {

descriptor_buffer::int_type descriptor_buffer::overflow(int_type next) {
  if (sync() != 0) return traits_type::eof();
  return next == traits_type::eof() ? 0 : sputc(traits_type::to_char_type(next));
}

int descriptor_buffer::sync() {
  if (pptr() == pbase()) return error_ == 0 ? 0 : -1;
  for (const char* from = pbase(); from < pptr() && error_ == 0;) {
    const ssize_t size = write(descriptor_, from, static_cast<std::size_t>(pptr() - from));
    if (size >= 0) from += size;
    if (size < 0 && errno != EINTR) error_ = errno;
  }
  setp(pbase(), epptr());
  return error_ == 0 ? 0 : -1;
}

}  // namespace gpusweep
