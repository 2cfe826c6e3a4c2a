#include "sdk/program/inside/code_file.hpp"

#include <link.h>
#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <memory>

#include "support/failure.hpp"
#include "support/mangled_names.hpp"
#include "support/part_name.hpp"
#include "support/process.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

class elf_sections {
 public:
  explicit elf_sections(const std::string& path) : file_(path, std::ios::binary) {
    ElfW(Ehdr) header = {};
    if (!read_at(0, header) || header.e_shentsize != sizeof(ElfW(Shdr))) return;
    ElfW(Shdr) section = {};
    while (all_.size() < header.e_shnum &&
           read_at(header.e_shoff + all_.size() * sizeof(section), section))
      all_.push_back(section);
    section_names_ = header.e_shstrndx;
  }

  // In itself, or in a file beside it.
  bool may_have_lines() {
    return std::any_of(all_.begin(), all_.end(), [&](const ElfW(Shdr) & each) {
      const std::string name = text_in(section_names_, each.sh_name);
      return name == ".debug_line" || name == ".zdebug_line" || name == ".gnu_debuglink";
    });
  }

  // Only a symbol at the very start names a function. The nearest one before it may be another's.
  void name_functions(std::map<std::uint64_t, std::string>& by_start) {
    for (const ElfW(Shdr) & table : all_) {
      if (table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) continue;
      std::map<std::uint64_t, std::uint64_t> texts;
      ElfW(Sym) symbol = {};
      for (std::uint64_t at = 0; at < table.sh_size; at += sizeof(symbol)) {
        if (!(at == 0 ? read_at(table.sh_offset, symbol) : read_next(symbol))) break;
        if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && by_start.count(symbol.st_value) != 0)
          texts[symbol.st_value] = symbol.st_name;
      }
      for (const auto& each : texts) by_start[each.first] = text_in(table.sh_link, each.second);
    }
  }

 private:
  template <class Record>
  bool read_next(Record& into) {
    return static_cast<bool>(file_.read(reinterpret_cast<char*>(&into), sizeof(into)));
  }

  template <class Record>
  bool read_at(std::uint64_t at, Record& into) {
    file_.clear();
    file_.seekg(static_cast<std::streamoff>(at));
    return read_next(into);
  }

  std::string text_in(std::size_t section, std::uint64_t offset) {
    std::string text;
    if (section >= all_.size()) return text;
    file_.clear();
    std::getline(file_.seekg(static_cast<std::streamoff>(all_[section].sh_offset + offset)), text,
                 '\0');
    return text;
  }

  std::ifstream file_;
  std::vector<ElfW(Shdr)> all_;
  std::size_t section_names_ = 0;
};

// addr2line has "??:0", "app.cu:?" or "app.cu:31 (discriminator 2)".
std::string source_in(const std::string& line) {
  const std::string text = line.substr(0, line.rfind(" (discriminator"));
  const std::size_t colon = text.rfind(':');
  const bool has_line = colon != std::string::npos && !starts_with(text, "??") &&
                        std::strtoul(text.c_str() + colon + 1, nullptr, 10) > 0;
  if (!has_line) return "";
  // A build directory's sources are often named through "..".
  const std::string path = text.substr(0, colon);
  return path[0] == '/' && file_exists(path) ? real_path(path) + text.substr(colon) : text;
}

using inlined_frames = std::map<std::uint64_t, std::vector<code_frame>>;

// It prints each address, and then two lines for each function there.
void read_lines(const std::string& code_file, const std::string& log, inlined_frames& into) {
  std::ifstream lines(log);
  std::vector<code_frame>* frames = nullptr;
  for (std::string line, source; std::getline(lines, line);) {
    if (starts_with(line, "0x")) {
      frames = &into[std::strtoull(line.c_str(), nullptr, 16)];
    } else if (frames != nullptr && !contains(line, "addr2line: ") && std::getline(lines, source)) {
      frames->push_back({code_file, function_named(line), 0, source_in(source)});
    }
  }
}

// By the address before each, which is within its call.
inlined_frames lines_at(const std::string& code_file, const std::set<code_address>& wanted,
                        const std::string& log) {
  const std::size_t most_arguments = 5000;
  inlined_frames found;
  for (auto next = wanted.begin(); next != wanted.end();) {
    std::vector<std::string> command = {"addr2line", "-a", "-f", "-i", "-e", code_file};
    for (; next != wanted.end() && command.size() < most_arguments; ++next)
      command.push_back(concat(std::hex, next->first - 1));
    if (!run_program(command, log)) break;
    read_lines(code_file, log, found);
  }
  return found;
}

}  // namespace

std::string function_named(const std::string& symbol) {
  // A compiler's own version of a function has a suffix such as .isra.0.
  const std::string mangled = symbol.substr(0, symbol.find('.'));
  const std::string readable = demangled(mangled);
  return readable != mangled ? part_name_of(readable) : symbol;
}

std::map<code_address, std::vector<code_frame>> frames_in(const std::string& code_file,
                                                          const std::set<code_address>& wanted,
                                                          const std::string& log) {
  elf_sections sections(code_file);
  std::map<std::uint64_t, std::string> symbols;
  for (const code_address& each : wanted) symbols[each.second];
  sections.name_functions(symbols);
  inlined_frames lines;
  if (sections.may_have_lines()) lines = lines_at(code_file, wanted, log);

  std::map<code_address, std::vector<code_frame>> all;
  for (const code_address& each : wanted) {
    std::vector<code_frame>& frames = all[each] = lines[each.first - 1];
    if (!frames.empty() && !frames.back().source.empty()) continue;
    const std::string& symbol = symbols[each.second];
    frames = {
        {code_file, function_named(symbol), each.first - (symbol.empty() ? 0 : each.second), ""}};
  }
  return all;
}

}  // namespace sdk
}  // namespace gpusweep
