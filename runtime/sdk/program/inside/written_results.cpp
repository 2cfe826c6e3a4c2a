#include "sdk/program/inside/written_results.hpp"

#include <sys/stat.h>
#include <unistd.h>
#include <algorithm>
#include <fstream>

#include "protocol/secrets.hpp"
#include "sdk/program/inside/printed_results.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const std::size_t block_bytes = 16384;
const std::streamoff most_bytes_of_short_text = 1 << 20;

std::vector<std::string> digests_of_blocks(const std::string& path) {
  std::vector<std::string> all;
  std::ifstream file(path, std::ios::binary);
  std::vector<char> block(block_bytes);
  while (file.read(block.data(), block_bytes).gcount() > 0) {
    const std::string bytes(block.begin(), block.begin() + file.gcount());
    all.push_back(concat(all.size(), ' ', protocol::short_digest(bytes)));
  }
  return all;
}

std::vector<std::string> pieces_of(const std::string& path) {
  if (std::ifstream(path, std::ios::ate).tellg() > most_bytes_of_short_text)
    return digests_of_blocks(path);
  const std::string text = read_file(path);
  if (text.find('\0') != std::string::npos) return digests_of_blocks(path);
  std::vector<std::string> all;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);)
    all.push_back(concat(all.size(), ' ', protocol::short_digest(without_timings(line))));
  return all;
}

}  // namespace

bool is_regular_file(const std::string& path) {
  struct stat status = {};
  return !starts_with(path, "/proc/") && !starts_with(path, "/sys/") &&
         stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         access(path.c_str(), R_OK) == 0;
}

std::vector<std::string> pieces_of_files(const std::set<std::string>& paths) {
  std::vector<std::string> all;
  for (const std::string& path : paths) {
    if (!is_regular_file(path)) continue;
    for (const std::string& each : pieces_of(path)) all.push_back(concat(path, '\0', each));
  }
  std::sort(all.begin(), all.end());
  return all;
}

}  // namespace sdk
}  // namespace gpusweep
