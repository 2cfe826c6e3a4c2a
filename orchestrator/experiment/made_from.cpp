#include "experiment/made_from.hpp"

#include <fmt/format.h>
#include <fnmatch.h>
#include <map>

#include "base/system/paths.hpp"
#include "base/text.hpp"
#include "experiment/yaml/yaml_parser.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

// A folder's pattern also matches all that is in it.
bool fits_pattern(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), FNM_LEADING_DIR) == 0;
}

std::string as_pattern(const std::string& name) {
  std::string pattern;
  for (const char each : name) {
    if (std::string_view("\\*?[").find(each) != std::string_view::npos) pattern += '\\';
    pattern += each;
  }
  return pattern;
}

std::string as_flow_scalar(const std::string& text) {
  return is_plain(text, "_-./") ? text : json_quote(text);
}

// A slip of the pen would let every change pass, so a source must match something.
std::set<std::string> source_patterns(const fs::path& directory, const yaml::node& item) {
  const std::string& text = item.scalar("a source");
  const std::size_t star = text.find('*');
  if (star == std::string::npos) {
    const fs::path source = normal_path(directory / text);
    if (!fs::exists(source)) item.fail(json_quote(text) + " doesn't exist");
    return {as_pattern(source), as_pattern(fs::canonical(source))};
  }
  const std::size_t start = text.rfind('/', star) + 1;
  const fs::path folder = fs::weakly_canonical(normal_path(directory / text.substr(0, start)));
  const std::string rest = replace_all(normal_path(text.substr(start)).string(), "**/", "*");
  const std::string pattern = as_pattern(folder) + '/' + rest;
  std::set<std::string> all;
  std::error_code unreadable;
  for (const fs::directory_entry& each : fs::recursive_directory_iterator(
           folder, fs::directory_options::skip_permission_denied, unreadable)) {
    if (!fits_pattern(pattern, each.path())) continue;
    all.insert(pattern);
    if (each.is_symlink() && each.exists(unreadable)) all.insert(as_pattern(fs::canonical(each)));
  }
  if (all.empty()) item.fail(json_quote(text) + " matches no file");
  return all;
}

// A program's connection to any address of its own machine goes by that one name.
std::string with_localhost(const std::string& name) {
  for (const std::string host : {"127.0.0.1:", "0.0.0.0:", "[::1]:", "::1:"}) {
    if (name.starts_with(host)) return "localhost:" + name.substr(host.size());
  }
  return name;
}

}  // namespace

made_from::made_from(const fs::path& directory) {
  if (directory.empty()) return;
  directory_ = fs::canonical(directory);
  const fs::path file = directory / "gpusweep.yaml";
  const auto documents = yaml::parse(yaml::read_file(file), file.string());
  if (documents.empty()) return;
  for (const yaml::entry& section : documents.front()->entries) {
    if (fold(section.key->text) != "made_from") continue;
    has_section_ = true;
    if (section.value->type == yaml::kind::null) continue;
    for (const yaml::entry& each : section.value->mapping("made_from")) {
      if (each.value->type == yaml::kind::null)
        each.key->fail("list the files that it is made from, or write [] if there are none");
      std::set<std::string> sources;
      std::vector<std::string> texts;
      for (const yaml::node* item : each.value->as_list()) {
        sources.merge(source_patterns(directory_, *item));
        texts.push_back(as_flow_scalar(item->text));
      }
      entries_.push_back(
          {normal_path(with_localhost(each.key->text)), std::move(sources),
           fmt::format("{}: [{}]", as_flow_scalar(each.key->text), join(texts, ", "))});
    }
  }
}

bool made_from::is_about(const entry& one, const std::string& name) const {
  return fits_pattern(one.pattern, name) ||
         fits_pattern(one.pattern, fs::path(name).lexically_relative(directory_));
}

bool made_from::mentions(const std::string& name) const {
  return std::ranges::any_of(entries_, [&](const entry& each) { return is_about(each, name); });
}

bool made_from::has_source(const std::string& name, const fs::path& file) const {
  const auto fits = [&](const std::string& pattern) { return fits_pattern(pattern, file); };
  return std::ranges::any_of(entries_, [&](const entry& each) {
    return std::ranges::any_of(each.sources, fits) && is_about(each, name);
  });
}

std::string made_from::advice_for(const fs::path& root, const std::set<std::string>& paths) const {
  std::map<std::string, std::vector<std::string>> by_kind;  // a folder's files with one ending
  for (const std::string& path : paths) {
    const fs::path name =
        as_pattern((root / path).lexically_relative(directory_.empty() ? root : directory_));
    const fs::path kind = name.parent_path() / ('*' + name.extension().string());
    by_kind[kind == "*" ? name : kind].push_back(name);
  }
  std::vector<std::string> texts = transformed(entries_, [](const entry& one) { return one.text; });
  constexpr std::size_t most_of_a_kind = 3;
  for (auto& [kind, names] : by_kind) {
    if (names.size() > most_of_a_kind) names = {kind};
    for (const std::string& name : names) texts.push_back(as_flow_scalar(name) + ": []");
  }
  return fmt::format("put `made_from: {{{}}}` in gpusweep.yaml{}", join(texts, ", "),
                     has_section_ ? ", in place of the old one" : "");
}

}  // namespace gpusweep
