#include "sdk/jit/program_cache.hpp"

#include <cstdint>
#include <sstream>

#include "support/failure.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// FNV-1a, which unlike std::hash is the same in every build.
std::string hash_of(const std::string& bytes) {
  std::uint64_t hash = 0xCBF29CE484222325U;
  for (const char c : bytes) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3U;
  return concat(std::hex, hash);
}

std::string path_of(const std::string& key) {
  return concat(cache_directory(), "/kernels/", hash_of(key));
}

std::string file_text(const std::string& key, const compiled_program& program) {
  const std::string body = program.ptx + program.warnings + program.image;
  return concat(key, program.ptx.size(), ' ', program.warnings.size(), ' ', hash_of(body), ' ',
                program.entry, '\n', body);
}

}  // namespace

bool load_program(const std::string& key, compiled_program& program) {
  if (!file_exists(path_of(key))) return false;
  const std::string text = read_file(path_of(key));
  const std::size_t end = text.find('\n', key.size());
  if (!starts_with(text, key) || end == std::string::npos) return false;
  std::size_t ptx_bytes = 0;
  std::size_t warning_bytes = 0;
  std::string hash;
  std::istringstream(text.substr(key.size(), end - key.size())) >> ptx_bytes >> warning_bytes >>
      hash >> program.entry;
  const std::string body = text.substr(end + 1);
  if (ptx_bytes > body.size() || warning_bytes > body.size() - ptx_bytes) return false;
  program.ptx = body.substr(0, ptx_bytes);
  program.warnings = body.substr(ptx_bytes, warning_bytes);
  program.image = body.substr(ptx_bytes + warning_bytes);
  return file_text(key, program) == text;
}

void store_program(const std::string& key, const compiled_program& program) {
  write_file(path_of(key), file_text(key, program));
}

}  // namespace sdk
}  // namespace gpusweep
