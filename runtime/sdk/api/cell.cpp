#include "sdk/api/cell.hpp"

#include <sstream>
#include <stdexcept>

#include "protocol/worker.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {

settings::settings(const gpusweep_pair* pairs, std::uint32_t count) {
  for (std::uint32_t i = 0; i < count; ++i) set(pairs[i].name, pairs[i].value);
}

bool settings::has(const std::string& name) const {
  return values_.count(name) != 0;
}

bool settings::is(const std::string& name, const std::string& value) const {
  return has(name) && text(name) == value;
}

const std::string& settings::text(const std::string& name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) throw std::out_of_range("the cell has no parameter " + name);
  return found->second;
}

void settings::set(const std::string& name, const std::string& value) {
  values_[name] = value;
}

std::uint64_t settings::count(const std::string& name) const {
  return std::stoull(text(name));
}

std::uint64_t settings::count_or(const std::string& name, std::uint64_t otherwise) const {
  return has(name) ? count(name) : otherwise;
}

std::vector<std::uint64_t> settings::counts(const std::string& name) const {
  std::vector<std::uint64_t> all;
  std::istringstream list(text(name));
  for (std::string item; std::getline(list, item, ',');) all.push_back(std::stoull(item));
  return all;
}

cell cell::of_kernel(const std::string& parameter) const {
  const std::string prefix = parameter + protocol::kernel_separator;
  cell made;
  for (const auto& each : all()) {
    if (starts_with(each.first, prefix)) made.set(each.first.substr(prefix.size()), each.second);
  }
  for (const auto& each : options_.all()) {
    if (starts_with(each.first, prefix)) {
      made.set_option(each.first.substr(prefix.size()), each.second);
    } else if (each.first.find_first_of("./") == std::string::npos) {  // not of this cell's kernel
      made.set_option(each.first, each.second);
    }
  }
  return made;
}

}  // namespace sdk
}  // namespace gpusweep
