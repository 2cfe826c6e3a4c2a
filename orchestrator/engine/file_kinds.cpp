#include "engine/file_kinds.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include "base/text.hpp"

namespace gpusweep {

namespace fs = std::filesystem;

bool is_compiled_source(const fs::path& file) {
  constexpr std::array endings{".c",   ".cc",  ".cpp", ".cxx", ".cu",  ".ptx", ".s",
                               ".f90", ".f",   ".rs",  ".go",  ".pyx", ".zig", ".h",
                               ".hh",  ".hpp", ".hxx", ".cuh", ".inc", ".inl"};
  return std::ranges::count(endings, lower(file.extension().string())) > 0;
}

bool is_build_script(const fs::path& file) {
  constexpr std::array names{"Makefile",    "makefile", "GNUmakefile", "CMakeLists.txt",
                             "meson.build", "setup.py", "Cargo.toml",  "CMakeCache.txt"};
  constexpr std::array endings{".mk", ".make", ".cmake", ".ninja"};
  return std::ranges::count(names, file.filename().string()) > 0 ||
         std::ranges::count(endings, file.extension().string()) > 0;
}

bool is_prose_or_settings(const fs::path& file) {
  constexpr std::array endings{".md", ".rst", ".txt", ".yaml", ".yml", ".png", ".svg", ".pdf"};
  return file.filename() != "CMakeLists.txt" &&
         (file.filename().string().starts_with(".git") ||
          std::ranges::count(endings, file.extension().string()) > 0);
}

bool may_generate(const fs::path& file) {
  constexpr std::array endings{".in", ".def", ".proto", ".fbs", ".j2", ".tmpl", ".m4", ".y", ".l"};
  constexpr std::array verbs{"gen", "make", "build", "create", "prepare", "config"};
  const std::string name = fold(bare_name(file));
  return std::ranges::count(endings, file.extension().string()) > 0 ||
         std::ranges::any_of(verbs, [&](const std::string& verb) {
           return name.starts_with(verb) || name.find('_' + verb) != std::string::npos;
         });
}

bool is_built(const fs::path& file) {
  if (std::error_code missing; !fs::is_regular_file(file, missing)) return false;
  const std::string start = start_of_file(file, 4);
  return start == "\177ELF" || start == "!<ar" || start.starts_with("#!") ||
         (fs::status(file).permissions() & fs::perms::owner_exec) != fs::perms::none;
}

bool is_in_environment(const fs::path& file) {
  std::error_code unreadable;
  for (fs::path at = file; at.has_relative_path() && !fs::exists(at / ".git", unreadable);
       at = at.parent_path()) {
    if (fs::exists(at / "pyvenv.cfg", unreadable) || fs::exists(at / "conda-meta", unreadable))
      return true;
  }
  return false;
}

std::string bare_name(const fs::path& file) {
  const std::string name = file.filename();
  return name.substr(0, name.find('.', 1));
}

std::string start_of_file(const fs::path& file, std::size_t most_bytes) {
  std::error_code unreadable;
  const std::uintmax_t size = fs::file_size(file, unreadable);
  std::string bytes(unreadable ? 0 : std::min<std::uintmax_t>(size, most_bytes), ' ');
  if (!bytes.empty()) std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

}  // namespace gpusweep
