#include "engine/inputs/dependency_list.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <vector>

#include "base/text.hpp"
#include "engine/inputs/file_kinds.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

bool is_native_list(const fs::path& file) {
  constexpr std::array names{"conanfile.txt",  "conanfile.py", "conan.lock",
                             "vcpkg.json",     "spack.yaml",   "spack.lock",
                             "conda-lock.yml", "pixi.toml",    "pixi.lock"};
  const bool is_yaml = file.extension() == ".yml" || file.extension() == ".yaml";
  return std::ranges::count(names, file.filename().string()) > 0 ||
         (is_yaml && file.stem().string().starts_with("environment"));
}

// As package managers compare names, and without a version: "Foo-Bar-1.2" gives foo_bar.
std::string package_name(std::string_view text) {
  std::string name = lower(text);
  std::ranges::replace(name, '-', '_');
  for (std::size_t at = 0; at + 1 < name.size(); ++at) {
    if (name[at] == '_' && std::isdigit(static_cast<unsigned char>(name[at + 1])) != 0)
      name.resize(at);
  }
  std::ranges::replace(name, '.', '_');
  return name;
}

std::vector<std::string> package_names_in(std::string text) {
  std::ranges::replace_if(
      text,
      [](unsigned char each) {
        return std::isalnum(each) == 0 && each != '_' && each != '-' && each != '.';
      },
      ' ');
  std::vector<std::string> all = transformed(split(text, ' '), package_name);
  std::erase_if(all, [](const std::string& each) {
    return each.empty() || std::isalpha(static_cast<unsigned char>(each[0])) == 0;
  });
  return all;
}

// What a list says, each with the text that names the package which it is about.
using list_entries = std::set<std::pair<std::string, std::string>>;

bool is_about_packages(const std::vector<std::string>& headings) {
  const std::string context = lower(join(headings, " "));
  return std::ranges::any_of(
      std::array{"dependenc", "require", "sources", "overrides"},
      [&](const char* part) { return context.find(part) != std::string::npos; });
}

// Each with the item that it belongs to. A piece such as `<2` goes on from the one before it.
std::vector<std::pair<std::string, std::string>> pieces_of(const std::string& line) {
  std::vector<std::pair<std::string, std::string>> all;
  std::string item;
  for (const std::string& piece : split(line, ',')) {
    if (!package_names_in(piece).empty() || item.empty()) item = trim(piece);
    if (!trim(piece).empty()) all.emplace_back(item, trim(piece));
  }
  return all;
}

// A line is about the packages that it names, and that the line names under which it is indented.
// In a lock file with tables, it is about the table's `name`.
list_entries entries_of(const fs::path& file, const std::string& text) {
  const bool has_tables = text.find("[[package") != std::string::npos;
  // These hold the settings of linters too.
  const bool has_settings = file.filename() == "pyproject.toml" || file.filename() == "setup.cfg" ||
                            file.filename() == "setup.py" || file.filename() == "package.json";
  list_entries all;
  std::string section;
  std::string table_name;
  std::map<std::size_t, std::string> above;  // by their indentation
  for (const std::string& whole : split(text, '\n')) {
    const std::string line(trim(whole.substr(0, std::min(whole.find(" #"), whole.find("\t#")))));
    if (line.empty() || line.starts_with('#')) continue;
    if (whole.starts_with('[')) section = line;
    if (line.starts_with("[[package")) table_name.clear();
    if (table_name.empty() && whole.starts_with("name = ")) table_name = line.substr(6);
    const std::size_t indentation = whole.find_first_not_of(" \t");
    above.erase(above.lower_bound(indentation), above.end());
    const std::string parent = above.empty() ? "" : above.rbegin()->second;
    above[indentation] = line;
    if (has_settings && !is_about_packages({section, parent, line.substr(0, line.find('['))}))
      continue;
    // A parent that lists several packages names none.
    const std::string owner =
        package_names_in(parent).size() <= 2 ? parent : parent.substr(0, parent.find(' '));
    for (auto& [item, piece] : pieces_of(line))
      all.emplace(has_tables ? table_name : join({owner, item}, " "), std::move(piece));
  }
  return all;
}

// Such as z for libz.so.1, and python for python3.11.
std::set<std::string> native_names_of(const fs::path& file) {
  std::set<std::string> all;
  for (const fs::path& part : file) {
    const std::string name = package_name(bare_name(part));
    all.insert({name, name.substr(0, name.find_last_not_of("0123456789") + 1)});
    if (name.starts_with("lib")) all.insert({name.substr(3), name.substr(3) + "lib"});
  }
  return all;
}

// By its path. A Python module is also added to those of its directory of packages.
std::set<std::string> packages_holding(const std::string& file,
                                       std::map<std::string, std::set<std::string>>& modules) {
  std::set<std::string> candidates;
  for (const std::string_view holder :
       {"/site-packages/", "/dist-packages/", "/node_modules/", "/gems/"}) {
    const auto at = file.rfind(holder);
    if (at == std::string::npos) continue;
    const std::string module = file.substr(at + holder.size());
    const std::vector<std::string> parts = split(module, '/');
    // Python reads these whatever the program imports.
    if (parts.empty() || parts[0].ends_with(".pth") || parts[0].ends_with("-info") ||
        parts[0] == "_distutils_hack")
      continue;
    const bool has_scope = parts.size() > 1 && module.starts_with('@');
    candidates.insert(package_name(bare_name(parts[has_scope ? 1 : 0])));
    if (holder.ends_with("-packages/")) modules[file.substr(0, at + holder.size())].insert(module);
  }
  return candidates;
}

}  // namespace

bool is_dependency_list(const fs::path& file) {
  constexpr std::array names{"pyproject.toml", "setup.cfg",    "setup.py",          "Pipfile",
                             "Pipfile.lock",   "poetry.lock",  "uv.lock",           "pdm.lock",
                             "pylock.toml",    "package.json", "package-lock.json", "yarn.lock",
                             "pnpm-lock.yaml", "Gemfile",      "Gemfile.lock"};
  const std::string path = lower(file.string());
  const bool is_for_pip =
      (path.ends_with(".txt") || path.ends_with(".in") || path.ends_with(".lock")) &&
      (path.find("requirements") != std::string::npos ||
       path.find("constraints") != std::string::npos);
  return is_for_pip || is_native_list(file) ||
         std::ranges::count(names, file.filename().string()) > 0;
}

dependency_list::dependency_list(const fs::path& file, const std::array<std::string, 2>& texts)
    : is_native_(is_native_list(file)) {
  list_entries differing;
  std::ranges::set_symmetric_difference(entries_of(file, texts[0]), entries_of(file, texts[1]),
                                        std::inserter(differing, differing.end()));
  for (const auto& [owner, piece] : differing) {
    for (std::string& each : package_names_in(owner)) names_.insert(std::move(each));
  }
}

std::optional<std::string> dependency_list::provider_of(const std::set<std::string>& modules,
                                                        const fs::path& packages) const {
  std::error_code unreadable;
  for (const fs::path& entry : fs::directory_iterator(packages, unreadable)) {
    std::string name = package_name(entry.stem().string());
    if (!entry.extension().string().ends_with("-info") || !names_.contains(name)) continue;
    const std::string files = start_of_file(entry / "RECORD", std::string::npos) + '\n' +
                              start_of_file(entry / "top_level.txt");
    for (const std::string& line : split(files, '\n')) {
      const std::string path = line.substr(0, line.find(','));
      if (modules.contains(path) || modules.contains(path + "/__init__.py")) return name;
    }
  }
  return std::nullopt;
}

std::optional<std::string> dependency_list::changed_among(const std::set<std::string>& files,
                                                          bool is_listed) const {
  if (names_.empty()) return std::nullopt;
  std::map<std::string, std::set<std::string>> modules;  // by Python's directories of packages
  for (const std::string& file : files) {
    std::set<std::string> candidates = packages_holding(file, modules);
    if (is_native_ && candidates.empty())
      candidates =
          native_names_of(fs::path(file).parent_path().filename() / fs::path(file).filename());
    for (const std::string& name : candidates) {
      if (names_.contains(name)) return name;
    }
  }
  for (const auto& [packages, used] : modules) {
    if (auto name = provider_of(used, packages)) return name;
    if (std::error_code absent; is_listed && !fs::exists(packages, absent)) return "packages";
  }
  return std::nullopt;
}

}  // namespace gpusweep
