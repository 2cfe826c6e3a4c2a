#include "engine/inputs/file_kinds.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include "base/system/paths.hpp"
#include "base/text.hpp"

namespace gpusweep {

namespace fs = std::filesystem;

bool is_compiled_source(const fs::path& file) {
  constexpr std::array endings{".c",   ".cc",  ".cpp", ".cxx", ".cu",  ".ptx", ".s",
                               ".f90", ".f",   ".rs",  ".go",  ".pyx", ".zig", ".h",
                               ".hh",  ".hpp", ".hxx", ".cuh", ".inc", ".inl"};
  return std::ranges::count(endings, lower(file.extension().string())) > 0;
}

bool is_code(const fs::path& file) {
  constexpr std::array endings{"",    ".py", ".sh", ".bash", ".pl",   ".rb", ".lua",
                               ".js", ".ts", ".jl", ".r",    ".java", ".m"};
  return is_compiled_source(file) ||
         (!file.filename().string().starts_with('.') &&
          std::ranges::count(endings, lower(file.extension().string())) > 0);
}

bool is_build_script(const fs::path& file) {
  constexpr std::array names{"Makefile",    "makefile", "GNUmakefile", "CMakeLists.txt",
                             "meson.build", "setup.py", "Cargo.toml",  "CMakeCache.txt"};
  constexpr std::array endings{".mk", ".make", ".cmake", ".ninja"};
  return std::ranges::count(names, file.filename().string()) > 0 ||
         std::ranges::count(endings, file.extension().string()) > 0;
}

bool steers_build(const fs::path& file) {
  constexpr std::array names{
      "makefile",     "cmakepresets", "cmakeuserpresets", "meson",     "meson_options",
      "cargo",        "go",           "pyproject",        "setup",     "configure",
      "build",        "compile",      "install",          "workspace", "sconstruct",
      "sconscript",   "xmake",        "premake5",         "conanfile", "vcpkg",
      "justfile",     "kbuild",       "kconfig",          ".config",   ".bazelrc",
      ".bazelversion"};
  constexpr std::array endings{".ac",  ".am",     ".m4",  ".bazel", ".bzl",  ".gn", ".gni",
                               ".gyp", ".gradle", ".pro", ".pri",   ".wrap", ".ld", ".lds"};
  constexpr std::array folders{"cmake", ".cargo", "cross", "toolchains"};
  const std::string name = lower(bare_name(file));
  return is_build_script(file) || std::ranges::count(names, name) > 0 ||
         std::ranges::count(endings, file.extension().string()) > 0 ||
         std::ranges::count(folders, file.parent_path().filename().string()) > 0 ||
         name.find("toolchain") != std::string::npos ||
         (file.extension() == ".in" &&
          (is_compiled_source(file.stem()) || is_build_script(file.stem())));
}

bool is_documentation(const fs::path& file) {
  constexpr std::array names{"README", "LICENSE", "COPYING", "NOTICE", "AUTHORS", "CHANGELOG"};
  return file.extension() == ".md" || file.extension() == ".rst" ||
         std::ranges::count(names, file.filename().string()) > 0;
}

bool is_prose_or_settings(const fs::path& file) {
  constexpr std::array endings{".md", ".rst", ".txt", ".yaml", ".yml", ".png", ".svg", ".pdf"};
  return file.filename() != "CMakeLists.txt" &&
         (file.filename().string().starts_with(".git") ||
          std::ranges::count(endings, file.extension().string()) > 0);
}

bool makes_nothing(const fs::path& file) {
  constexpr std::array pictures{".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".ico", ".pdf"};
  constexpr std::array tools{
      ".git",      ".mailmap",     ".ci",         ".circleci",     ".travis",      ".buildkite",
      ".azure",    ".readthedocs", ".codecov",    ".clang",        ".pre-commit",  ".flake8",
      ".pylintrc", ".ruff",        ".mypy",       ".eslint",       ".prettier",    ".editorconfig",
      ".yamllint", ".isort",       ".shellcheck", ".markdownlint", ".cmake-format"};
  const auto is_of_tool = [&](const std::string& name) {
    return std::ranges::any_of(tools, [&](const char* each) { return name.starts_with(each); });
  };
  return is_documentation(file) || (file.extension() == ".txt" && is_documentation(file.stem())) ||
         *file.begin() == "doc" || *file.begin() == "docs" ||
         std::ranges::count(pictures, lower(file.extension().string())) > 0 ||
         is_of_tool(*file.begin()) || is_of_tool(file.filename());
}

bool is_compiled(const fs::path& file) {
  const std::string start = start_of_file(file, 4);
  return start == "\177ELF" || start == "!<ar";
}

bool is_kept_by_tool(const fs::path& root, const fs::path& file) {
  for (const std::string& folder : split(file.parent_path().native(), '/')) {
    const bool is_cache = (folder.starts_with('.') || folder.starts_with('_')) &&
                          folder.find("cache") != std::string::npos;
    if ((is_cache && !is_compiled(root / file)) || folder == "node_modules" ||
        folder.ends_with(".egg-info"))
      return true;
  }
  return !installed_as(root / file).empty() || is_in_environment(root / file);
}

bool is_systems(const std::string& path) {
  static const std::set<std::string> folders{"/usr",   "/bin", "/sbin", "/lib",
                                             "/lib64", "/etc", "/proc", "/sys"};
  return is_within_any(path, folders) && !path.starts_with("/usr/local/");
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

std::string installed_as(const std::string& path) {
  for (const std::string_view packages : {"/site-packages/", "/dist-packages/"}) {
    if (const auto at = path.rfind(packages); at != std::string::npos)
      return path.substr(at + packages.size());
  }
  return "";
}

std::string bare_name(const fs::path& file) {
  const std::string name = file.filename();
  return name.substr(0, name.find('.', 1));
}

std::vector<std::string> path_words(std::string_view text) {
  std::vector<std::string> words(1);
  for (const char each : text) {
    if (is_plain({&each, 1}, "_-./+") || static_cast<unsigned char>(each) > 127) {
      words.back() += each;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

std::string start_of_file(const fs::path& file, std::size_t most_bytes) {
  std::error_code unreadable;
  const std::uintmax_t size = fs::file_size(file, unreadable);
  std::string bytes(unreadable ? 0 : std::min<std::uintmax_t>(size, most_bytes), ' ');
  if (!bytes.empty()) std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

}  // namespace gpusweep
