#include "experiment/subjects/program/build_variables.hpp"

#include <array>
#include <filesystem>

namespace gpusweep {
namespace {

bool steers_compilers(const std::string& variable) {
  constexpr std::array names{"CC",          "CXX",   "NVCC",         "CUDACXX", "CUDAARCHS",
                             "CUDAHOSTCXX", "CPATH", "LIBRARY_PATH", "LDLIBS",  "PATH"};
  return variable.ends_with("FLAGS") || variable.ends_with("_INCLUDE_PATH") ||
         variable.starts_with("CMAKE_") || std::ranges::count(names, variable) > 0;
}

bool describes_a_build(const std::filesystem::path& file) {
  constexpr std::array names{"makefile", "gnumakefile", "cmakelists.txt", "meson.build",
                             "setup.py"};
  return std::ranges::count(names, lower(file.filename().string())) > 0 ||
         file.extension() == ".mk" || file.extension() == ".cmake";
}

std::string text_of(const own_program::command& command) {
  return join(transformed(command.arguments, &text_template::plain_text), " ");
}

bool has_word(std::string_view text, std::string_view word) {
  const auto is_part_of_name = [&](std::size_t at) {
    return at < text.size() && is_plain(text.substr(at, 1), "_");
  };
  for (auto at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    if ((at == 0 || !is_part_of_name(at - 1)) && !is_part_of_name(at + word.size())) return true;
  }
  return false;
}

}  // namespace

bool build_may_read(const own_program& program, const std::string& variable) {
  const std::string build = text_of(program.build);
  const std::string run = text_of(program.run);
  if (steers_compilers(variable) || has_word(build, variable)) return true;
  return std::ranges::any_of(program.carried.files, [&](const kernel_file& each) {
    const std::string name = std::filesystem::path(each.path).filename();
    const bool only_builds = has_word(build, name) && !has_word(run, name);
    return (describes_a_build(name) || only_builds) && has_word(*each.bytes, variable);
  });
}

}  // namespace gpusweep
