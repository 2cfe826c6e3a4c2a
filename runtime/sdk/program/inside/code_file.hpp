#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace gpusweep {
namespace sdk {

// One function that an address lies in.
struct code_frame {
  std::string code_file;
  std::string function;  // as a part is named: "fx::blur<float>". Empty in a stripped file
  std::uint64_t offset;  // from the function's start, or else from the file's
  std::string source;    // "/src/app.cu:31", or empty without debug information
};

// A return address, and the start of its function, as their file has them.
using code_address = std::pair<std::uint64_t, std::uint64_t>;

// For each address in a program or a library, the functions that were inlined there, the innermost
// first, and then the one that holds them. Lines need binutils' addr2line, which writes to `log`.
std::map<code_address, std::vector<code_frame>> frames_in(const std::string& code_file,
                                                          const std::set<code_address>& wanted,
                                                          const std::string& log);

// What a code_frame calls a symbol's function.
std::string function_named(const std::string& symbol);

}  // namespace sdk
}  // namespace gpusweep
