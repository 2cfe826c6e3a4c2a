#pragma once

#include <fcntl.h>
#include <cstdint>

// The calls at which a followed program stops.
namespace gpusweep {
namespace launcher {

enum class stops : std::uint8_t { at_writes, at_all_uses, also_at_removals };

// What the filter says of a call at which it stops a thread. The lowest bits are the path's place
// among the arguments.
const std::uint32_t place_bits = 3;
const std::uint32_t has_directory = 4;     // a descriptor comes before the path
const std::uint32_t has_flags = 8;         // those of open() come after it
const std::uint32_t points_to_flags = 16;  // their address does
const std::uint32_t makes_name = 32;
const std::uint32_t is_foreign = 64;  // of another architecture, whose calls have other numbers
const std::uint32_t only_tests = 128;
const std::uint32_t makes_pipe = 256;
const std::uint32_t sets_times = 512;  // of the descriptor's own file, if the path is null

// A program stops at these only if files are withheld from it. With `makes_name`, it is the path
// before that one which is removed.
const std::uint32_t removes = 32768;
const std::uint32_t makes_folder = removes | makes_pipe;

// These have a descriptor first, and no path.
const std::uint32_t lists = 1024;
const std::uint32_t binds = 2048;
const std::uint32_t listens = 4096;
const std::uint32_t connects = 8192;
const std::uint32_t sends = 16384;
const std::uint32_t of_descriptor = lists | binds | listens | connects | sends;

const std::uint32_t writing_flags = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC;

// In the child. It waits for the parent's word, and answers with an errno if the filter is refused.
bool install_filter(int parent, stops where);

}  // namespace launcher
}  // namespace gpusweep
