// Launches that were taken out of a program. The text of a capture is stored data, so every later
// release must read it. docs/capture.md describes it.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace gpusweep {
namespace protocol {

// The step `capture` of the pass `diagnose` executes a program, and leaves the launches that this
// option asks for in the run's scratch folder. It has a line for each: the kernel's mangled name,
// its numbers of blocks and of threads in one, how many such launches to pass over, and about how
// many nanoseconds it takes.
const char* const wanted_launches_option = "capture.wanted";
const char* const capture_directory_variable = "GPUSWEEP_CAPTURE_DIRECTORY";
const char* const wanted_launches_file = "wanted";

// The step `cut` gives the launch of that line, counted from 0, as the attachment `capture`, and
// its data under their own names. Of an allocation that several arrays share, it keeps so many
// bytes from each address on, or all for 0. A launch that wasn't taken gives the attachment
// `refusal`. The names of all of them follow the prefix, which makes them the pass's own.
const char* const cut_attachment_prefix = "diagnose/";
const char* const cut_launch_option = "capture.launch";
const char* const cut_window_option = "capture.window";
const char* const capture_attachment = "capture";
const char* const refusal_attachment = "refusal";

// With this option, a captured kernel isn't timed. It is replayed to see what it writes. Each
// buffer gets an attachment of its name, with its role in the first byte. If some of its first
// contents don't matter, a byte for each element follows, which is 1 where the kernel writes it.
const char* const capture_roles_option = "capture.roles";

const std::uint64_t most_captured_bytes = std::uint64_t(4) << 30U;  // of one launch

// A place that holds an address in a region, or the handle of a texture or a surface.
struct captured_address {
  std::uint64_t offset;
  std::uint64_t region;
  std::uint64_t within;
};

struct captured_argument {
  std::string bytes;
  std::vector<captured_address> addresses;
};

enum class region_kind : std::uint8_t { buffer, variable, texture, surface };

struct captured_image {
  std::array<std::uint64_t, 3> texels = {};  // a size that it lacks is 0
  std::uint64_t pitch = 0;                   // of rows in plain memory
  bool is_array = false;
  bool is_layered = false;
  bool interpolates = false;
  bool has_unit_coordinates = false;
  bool reads_as_unit = false;
  std::string address_mode = "clamp";
};

// Memory that a launch can reach.
struct captured_region {
  region_kind kind = region_kind::buffer;
  std::string name;  // a variable's is its symbol
  std::string type = "uint8_t";
  std::uint64_t bytes = 0;
  bool is_on_host = false;  // it was mapped or managed memory

  // The names of its data. Without the first it is a plain output, and without the second an input.
  std::string before;
  std::string after;

  std::vector<captured_address> addresses;
  captured_image image;
};

struct captured_launch {
  std::array<std::uint64_t, 3> blocks = {{1, 1, 1}};
  std::array<std::uint64_t, 3> threads = {{1, 1, 1}};
  std::array<std::uint64_t, 3> cluster = {{1, 1, 1}};
  std::uint64_t shared_bytes = 0;
  bool is_cooperative = false;
  std::uint64_t time_ns = 0;  // in the program
  std::string code;           // the name of the data that is its cubin
  std::vector<captured_argument> arguments;
  std::vector<captured_region> regions;
};

// A kernel, with a launch for each of its sizes.
struct capture {
  std::string entry;  // its mangled name
  std::uint64_t architecture = 0;
  std::vector<captured_launch> launches;
};

std::string text_of(const capture& kernel);

// Throws std::invalid_argument, with the line.
capture capture_in(const std::string& text);

}  // namespace protocol
}  // namespace gpusweep
