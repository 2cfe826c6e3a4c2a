#include "sdk/program/file_origin.hpp"

#include <link.h>
#include <sys/stat.h>
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <set>

#include "protocol/launcher.hpp"
#include "protocol/secrets.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const std::size_t most_marks = protocol::most_marks_of_origin;
const std::size_t most_zipped_names = 10000;
const off_t most_text_bytes = 1 << 20;

template <class Record>
bool read_record(std::istream& file, std::uint64_t at, Record& into) {
  file.clear();
  file.seekg(static_cast<std::streamoff>(at));
  return static_cast<bool>(file.read(reinterpret_cast<char*>(&into), sizeof(into)));
}

// The symbols of an ELF file name the sources that it was compiled from, unless it is stripped.
void add_source_names(std::istream& file, std::uint64_t start, std::set<std::string>& names) {
  ElfW(Ehdr) header = {};
  if (!read_record(file, start, header) || header.e_shentsize != sizeof(ElfW(Shdr))) return;
  const auto section = [&](std::size_t number) -> ElfW(Shdr) {
    ElfW(Shdr) found = {};
    read_record(file, start + header.e_shoff + number * sizeof(found), found);
    return found;
  };
  for (std::size_t i = 0; i < header.e_shnum; ++i) {
    const ElfW(Shdr) table = section(i);
    if (table.sh_type != SHT_SYMTAB) continue;
    const std::uint64_t texts = start + section(table.sh_link).sh_offset;
    // They are among the local symbols, which come first.
    ElfW(Sym) symbol = {};
    for (std::size_t k = 0; k < table.sh_info && names.size() < most_marks &&
                            read_record(file, start + table.sh_offset + k * sizeof(symbol), symbol);
         ++k) {
      std::string name;
      if (ELF64_ST_TYPE(symbol.st_info) == STT_FILE &&
          std::getline(file.seekg(static_cast<std::streamoff>(texts + symbol.st_name)), name, '\0'))
        names.insert(name);
    }
  }
}

// Each member follows a header of 60 bytes, which ends with its size.
void add_members_names(std::istream& file, std::set<std::string>& names) {
  char header[60] = {};
  for (std::uint64_t at = 8; names.size() < most_marks && read_record(file, at, header);) {
    add_source_names(file, at += sizeof(header), names);
    const std::uint64_t size = std::strtoull(std::string(header + 48, 10).c_str(), nullptr, 10);
    at += size + size % 2;
  }
}

// A zip archive ends with a list of its members. Each name follows a header of 46 bytes.
protocol::message zip_listing(std::istream& file, const std::string& path, off_t size) {
  std::string end(static_cast<std::size_t>(std::min(size, most_text_bytes)), ' ');
  const auto length = static_cast<std::streamsize>(end.size());
  file.clear();
  file.seekg(-length, std::ios::end).read(&end.front(), length);
  protocol::message made = {"zip", path};
  for (std::size_t at = end.find("PK\1\2");
       at != std::string::npos && at + 46 < end.size() && made.size() < most_zipped_names;
       at = end.find("PK\1\2", at + 46)) {
    std::uint16_t name_bytes = 0;
    std::memcpy(&name_bytes, &end[at + 28], sizeof(name_bytes));
    const std::string name = end.substr(at + 46, name_bytes);
    if (!name.empty() && name.back() != '/' && name.find('\0') == std::string::npos)
      made.push_back(name);
  }
  return made;
}

}  // namespace

protocol::message origin_of(const std::string& path) {
  struct stat status = {};
  if (starts_with(path, "/proc/") || starts_with(path, "/sys/") ||
      lstat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode))
    return {};
  std::ifstream file(path, std::ios::binary);
  std::string start(256, ' ');
  file.read(&start.front(), static_cast<std::streamsize>(start.size()));
  std::set<std::string> marks;
  protocol::message made = {"linked", path};
  if (starts_with(start, "\177ELF")) {
    add_source_names(file, 0, marks);
  } else if (starts_with(start, "!<arch>")) {
    add_members_names(file, marks);
  } else if (contains(start, "PK\3\4")) {
    return zip_listing(file, path, status.st_size);
  } else if (status.st_size <= most_text_bytes && start.find('\0') == std::string::npos) {
    made[0] = starts_with(start, "#!") ? "script" : "lines";
    file.clear();
    file.seekg(0);
    for (std::string line; std::getline(file, line);) {
      if (!trimmed(line).empty()) marks.insert(protocol::short_digest(line));
    }
  } else {
    return {};
  }
  // The least digests are as good as a random choice of lines.
  for (const std::string& each : marks) {
    if (made.size() < most_marks + 2) made.push_back(each);
  }
  return made;
}

}  // namespace sdk
}  // namespace gpusweep
