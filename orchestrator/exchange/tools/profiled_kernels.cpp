#include "exchange/tools/profiled_kernels.hpp"

namespace gpusweep {
namespace {

// "void reduce<float, 256>(const T1 *, T1 *)" gives "reduce", "<float, 256>" and "(const T1 *, T1
// *)".
std::array<std::string, 3> split_kernel(std::string name) {
  if (name.starts_with("void ")) name.erase(0, 5);
  const auto take_last = [&](char open, char close) {
    std::size_t start = name.size();
    for (int depth = 0;
         name.ends_with(close) && start > 0 && (depth > 0 || start == name.size());) {
      --start;
      depth += (name[start] == close ? 1 : 0) - (name[start] == open ? 1 : 0);
    }
    std::string last = name.substr(start);
    name.erase(start);
    return last;
  };
  const std::string signature = take_last('(', ')');
  const std::string arguments = take_last('<', '>');
  return {name, arguments, signature};
}

// "(256, 1, 1)" and "256 1 1" are 256, as in our own grids.
std::string dimensions_of(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c == '(' || c == ')' || c == ','; }, ' ');
  std::vector<std::string> sizes = split(text, ' ');
  std::erase(sizes, "");
  while (sizes.size() > 1 && sizes.back() == "1") sizes.pop_back();
  return join(sizes, ",");
}

}  // namespace

void kernel_names::see(const std::string& kernel) {
  const auto [name, arguments, signature] = split_kernel(kernel);
  signatures_[name + arguments].insert(signature);
}

std::pair<std::string, std::vector<setting_ptr>> kernel_names::cell_of(
    const std::string& kernel, const std::string& grid, const std::string& block) const {
  const auto [name, arguments, signature] = split_kernel(kernel);
  std::vector<setting_ptr> given;
  for (const auto& [key, value] :
       value_map{{"blocks", dimensions_of(grid)},
                 {"threads", dimensions_of(block)},
                 {"template", arguments},
                 {"signature", signatures_.at(name + arguments).size() > 1 ? signature : ""}}) {
    if (!value.empty()) given.push_back(untyped_setting(key, value));
  }
  return {name, given};
}

}  // namespace gpusweep
