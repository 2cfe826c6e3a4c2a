#pragma once

#include <sys/types.h>
#include <array>
#include <cstdint>
#include <string>

namespace gpusweep {
namespace launcher {

using call_arguments = std::array<unsigned long long, 6>;

// A call at which a followed thread has stopped.
struct stopped_call {
  // `kind` is what the filter says of it (call_filter.hpp).
  stopped_call(pid_t of, unsigned long its_kind);

  bool is_readable() const;
  bool has(std::uint32_t bits) const { return (kind & bits) == bits; }

  // These go through a link, unlike the other calls of their kinds.
  bool is_creat() const;
  bool is_truncate() const;

  std::string process() const;     // its folder under /proc, with a slash
  std::string descriptor() const;  // the path of its first argument there

  // Absolute, or empty if there is none.
  std::string path_at(std::size_t place) const;

  unsigned long flags() const;

  // That of a call which binds, connects or sends.
  std::string address() const;

  pid_t thread;
  unsigned long kind;
  long number = -1;
  call_arguments values = {};
};

// Empty if there is no such file.
std::string resolved(const std::string& path);

// An absolute path without links, as far as it exists. Opening a file goes through a last link, and
// making a name doesn't.
std::string real_name(std::string path, bool follows_link);

}  // namespace launcher
}  // namespace gpusweep
