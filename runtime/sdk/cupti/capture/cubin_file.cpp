#include "sdk/cupti/capture/cubin_file.hpp"

#include <elf.h>
#include <cstring>
#include <map>
#include <set>
#include <stdexcept>

#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

class cubin_reader {
 public:
  explicit cubin_reader(const std::string& bytes) : bytes_(&bytes), header_(at<Elf64_Ehdr>(0)) {
    for (std::size_t i = 0; i < header_.e_shnum; ++i)
      sections_.push_back(at<Elf64_Shdr>(header_.e_shoff + i * header_.e_shentsize));
  }

  template <class Value>
  Value at(std::uint64_t offset) const {
    Value made;
    std::memcpy(&made, piece(offset, sizeof(made)).data(), sizeof(made));
    return made;
  }

  std::string piece(std::uint64_t offset, std::uint64_t bytes) const {
    if (offset > bytes_->size() || bytes > bytes_->size() - offset)
      throw std::out_of_range("its code is cut short");
    return bytes_->substr(static_cast<std::size_t>(offset), static_cast<std::size_t>(bytes));
  }

  std::string text(std::size_t table, std::uint64_t offset) const {
    return &bytes_->at(static_cast<std::size_t>(sections_.at(table).sh_offset + offset));
  }

  std::string name_of(const Elf64_Shdr& section) const {
    return text(header_.e_shstrndx, section.sh_name);
  }

  const std::vector<Elf64_Shdr>& sections() const { return sections_; }

 private:
  const std::string* bytes_;
  Elf64_Ehdr header_;
  std::vector<Elf64_Shdr> sections_;
};

// By their sections and offsets.
std::set<std::pair<std::uint64_t, std::uint64_t>> relocated_places(const cubin_reader& file) {
  std::set<std::pair<std::uint64_t, std::uint64_t>> all;
  for (const Elf64_Shdr& each : file.sections()) {
    if ((each.sh_type != SHT_REL && each.sh_type != SHT_RELA) || each.sh_entsize == 0) continue;
    for (std::uint64_t at = 0; at < each.sh_size; at += each.sh_entsize)
      all.emplace(each.sh_info, file.at<Elf64_Addr>(each.sh_offset + at));
  }
  return all;
}

}  // namespace

std::vector<cubin_variable> variables_in_cubin(const std::string& cubin) {
  const cubin_reader file(cubin);
  const auto relocated = relocated_places(file);
  std::vector<cubin_variable> all;
  for (const Elf64_Shdr& table : file.sections()) {
    for (std::uint64_t at = 0; table.sh_type == SHT_SYMTAB && at < table.sh_size;
         at += sizeof(Elf64_Sym)) {
      const auto symbol = file.at<Elf64_Sym>(table.sh_offset + at);
      if (symbol.st_size == 0 || symbol.st_shndx >= file.sections().size()) continue;
      const Elf64_Shdr& home = file.sections()[symbol.st_shndx];
      const std::string place = file.name_of(home);
      const auto next = relocated.lower_bound({symbol.st_shndx, symbol.st_value});
      const bool has_addresses = next != relocated.end() && next->first == symbol.st_shndx &&
                                 next->second < symbol.st_value + symbol.st_size;
      if (has_addresses || (!starts_with(place, ".nv.global") && place != ".nv.constant3"))
        continue;
      all.push_back({file.text(table.sh_link, symbol.st_name),
                     place == ".nv.global"
                         ? std::string(static_cast<std::size_t>(symbol.st_size), '\0')
                         : file.piece(home.sh_offset + symbol.st_value, symbol.st_size)});
    }
  }
  return all;
}

// A kernel's attributes each have a format, a number and 16 bits, which in the fourth format count
// the bytes that follow.
std::vector<kernel_parameter> parameters_in_cubin(const std::string& cubin,
                                                  const std::string& entry) {
  const unsigned with_length = 4;
  const unsigned of_parameter = 0x17;
  const cubin_reader file(cubin);
  std::map<unsigned, kernel_parameter> by_position;
  for (const Elf64_Shdr& each : file.sections()) {
    if (file.name_of(each) != ".nv.info." + entry) continue;
    for (std::uint64_t at = each.sh_offset; at < each.sh_offset + each.sh_size; at += 4) {
      if (file.at<std::uint8_t>(at) != with_length) continue;
      if (file.at<std::uint8_t>(at + 1) == of_parameter) {
        by_position[file.at<std::uint16_t>(at + 8)] = {file.at<std::uint16_t>(at + 10),
                                                       file.at<std::uint32_t>(at + 12) >> 18U};
      }
      at += file.at<std::uint16_t>(at + 2);
    }
  }
  std::vector<kernel_parameter> all;
  all.reserve(by_position.size());
  for (const auto& each : by_position) all.push_back(each.second);
  return all;
}

}  // namespace sdk
}  // namespace gpusweep
