#include "sdk/program/inside/written_results.hpp"

#include <sys/stat.h>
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
const off_t most_bytes_of_short_text = 1 << 20;

std::vector<std::string> digests_of_blocks(const std::string& path) {
  std::vector<std::string> all;
  std::ifstream file(path, std::ios::binary);
  std::string block(block_bytes, '\0');
  while (file.read(&block[0], block_bytes).gcount() > 0) {
    block.resize(static_cast<std::size_t>(file.gcount()));
    all.push_back(concat(all.size(), ' ', protocol::short_digest(block)));
  }
  return all;
}

std::vector<std::string> pieces_of(const std::string& path, off_t size) {
  if (size > most_bytes_of_short_text) return digests_of_blocks(path);
  const std::string text = read_file(path);
  if (text.find('\0') != std::string::npos) return digests_of_blocks(path);
  std::vector<std::string> all;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);)
    all.push_back(concat(all.size(), ' ', protocol::short_digest(without_timings(line))));
  return all;
}

}  // namespace

std::vector<std::string> pieces_of_files(const std::set<std::string>& paths) {
  std::vector<std::string> all;
  for (const std::string& path : paths) {
    struct stat status = {};
    if (starts_with(path, "/proc/") || starts_with(path, "/sys/") ||
        stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode))
      continue;
    for (const std::string& each : pieces_of(path, status.st_size))
      all.push_back(concat(path, '\0', each));
  }
  std::sort(all.begin(), all.end());
  return all;
}

}  // namespace sdk
}  // namespace gpusweep
