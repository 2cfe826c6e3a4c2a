#include "engine/inputs/generators.hpp"

#include "base/git/git_command.hpp"
#include "base/text.hpp"
#include "engine/inputs/file_kinds.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

// In a program or in prose, a plain word is a file's name only in quotes or in an import.
void add_names(const std::string& line, bool takes_any_word, std::set<std::string>& names) {
  const std::vector<std::string> words = path_words(line);
  const bool is_import = !words.empty() && (words[0] == "import" || words[0] == "from");
  for (const std::string& word : words) {
    const auto is_in = [&](char quote) {
      return line.find(quote + word + quote) != std::string::npos;
    };
    if (!takes_any_word && !is_import && word.find_first_of("./") == std::string::npos &&
        !is_in('"') && !is_in('\''))
      continue;
    for (const std::string& name : split(word, is_import ? '.' : '/')) names.insert(name);
    if (takes_any_word && word.ends_with(".o")) names.insert(bare_name(word));
  }
}

// A generator may be told only the directory. A name with a space goes by its last word.
std::multimap<std::string, std::string> products_by_name(const ignored_files& products) {
  std::multimap<std::string, std::string> all;
  for (const auto& [product, outermost] : products) {
    const fs::path path = product;
    for (const fs::path& each : {path, outermost != product ? path.parent_path() : path}) {
      const std::vector<std::string> words = path_words(each.filename().native());
      if (!words.empty()) all.emplace(words.back(), product);
    }
  }
  return all;
}

// Libraries read many files such as `config.json` outside the repository, so a program must name
// the folder of such a file as well. A rule or a shell script often has that in a variable.
std::optional<std::string> product_named(const std::string& file,
                                         const std::set<std::string>& names,
                                         const std::multimap<std::string, std::string>& sought) {
  const bool is_commands = is_build_script(file) || file.ends_with(".sh");
  for (const std::string& name : names) {
    for (auto [each, end] = sought.equal_range(name); each != end; ++each) {
      const fs::path product = each->second;
      if (product.is_relative() || (is_commands && product.has_extension()) ||
          names.contains(product.parent_path().filename()))
        return each->second;
    }
  }
  return std::nullopt;
}

struct product_names {
  explicit product_names(const ignored_files& products) {
    for (const auto& [name, product] : products_by_name(products))
      (product.ends_with(name) ? files : folders).insert(name);
  }

  std::set<std::string> files;
  std::set<std::string> folders;
};

}  // namespace

generators::generators(const git_repository& repository, const path_set& changed)
    : root_(repository.root()) {
  path_set all = changed;
  for (std::string& each : lines_of(ask_git(root_, {"ls-files", "-z"}), '\0'))
    all.insert(std::move(each));
  for (const std::string& each : all) by_bare_name_.emplace(bare_name(each), each);
}

std::vector<std::string> generators::tracked_as(const std::string& tail) const {
  std::vector<std::string> all;
  for (auto [each, end] = by_bare_name_.equal_range(bare_name(tail)); each != end; ++each) {
    if (each->second == tail || each->second.ends_with('/' + tail)) all.push_back(each->second);
  }
  return all;
}

const generators::path_set& generators::names_in(const std::string& file) {
  const auto [known, is_new] = names_.try_emplace(file);
  if (!is_new || is_documentation(file) || fs::path(file).filename().string().starts_with(".git"))
    return known->second;
  const std::string text = start_of_file(root_ / file);
  const bool is_commands = holds_commands(file);
  if (text.find('\0') != std::string::npos) return known->second;
  for (const std::string& line : split(text, '\n')) add_names(line, is_commands, known->second);
  return known->second;
}

// Each with one of the products that it names.
std::map<std::string, std::string> generators::files_naming(const ignored_files& products) {
  const std::multimap<std::string, std::string> sought = products_by_name(products);
  std::map<std::string, std::string> found;
  std::string patterns;
  for (auto each = sought.begin(); each != sought.end(); each = sought.upper_bound(each->first))
    patterns += each->first + '\n';
  if (patterns.empty()) return found;
  // It exits 1 if it finds nothing.
  const program_result naming =
      ask_git(root_, {"grep", "-lIFz", "--no-color", "-f", "-"}, patterns);
  for (const std::string& file : split(naming.output, '\0')) {
    if (file.empty()) continue;
    if (const auto product = product_named(file, names_in(file), sought)) found[file] = *product;
  }
  return found;
}

// A script's other commands are about other things, so only programs are followed further.
generators::path_set generators::files_behind(const std::string& maker,
                                              const writing_signs& signs) {
  path_set names;
  for (const std::string& line : signs.lines) add_names(line, holds_commands(maker), names);
  path_set all{maker};
  std::vector<std::string> due(names.begin(), names.end());
  while (!due.empty()) {
    const std::string name = std::move(due.back());
    due.pop_back();
    for (const std::string& file : called(name)) {
      if (all.insert(file).second && is_code(file) && !is_build_script(file))
        std::ranges::copy(names_in(file), std::back_inserter(due));
    }
  }
  return all;
}

generators::path_set generators::names_of_programs(const path_set& left_out) const {
  path_set names;
  for (const auto& [name, path] : by_bare_name_) {
    if (is_code(path) && !is_build_script(path) && !left_out.contains(path))
      names.insert(fs::path(path).filename());
  }
  return names;
}

std::map<std::string, std::string> generators::products_by_stated_source(
    const ignored_files& products, const path_set& own) {
  const product_names sought(products);
  const path_set programs = names_of_programs(own);
  std::map<std::string, std::string> found;
  path_set writers;
  const auto add = [&](const std::string& file, const std::string& product) {
    const bool is_own_program = own.contains(file) && !is_build_script(file);
    if (!is_code(file) && !is_build_script(file)) return;
    const std::string text = start_of_file(root_ / file);
    writing_signs signs = signs_of_writing(file, text, sought.files, programs, writers);
    const bool is_sure = signs.how == writing::surely;
    if (signs.how == writing::none) signs = signs_of_writing(file, text, sought.folders, programs);
    if (signs.how == writing::none || (!is_sure && is_own_program)) return;
    if (is_sure && !own.contains(file)) writers.insert(fs::path(file).filename());
    for (const std::string& source : files_behind(file, signs)) {
      if (is_sure || source == file || !is_code(source)) found.emplace(source, product);
    }
  };
  for (const auto& [file, product] : files_naming(products)) add(file, product);
  if (writers.empty() || found.empty()) return found;
  // A rule may give a generator its arguments, and leave the product's name to it.
  for (const std::string& file : own) {
    if (is_build_script(file)) add(file, found.begin()->second);
  }
  return found;
}

std::map<std::string, std::string> generators::products_by_source(const ignored_files& products,
                                                                  const path_set& own) {
  std::map<std::string, std::string> found;
  std::vector<std::string> due;
  const auto add = [&](const std::string& file, const std::string& product) {
    if ((!own.contains(file) || is_build_script(file)) && found.try_emplace(file, product).second)
      due.push_back(file);
  };
  for (const auto& [product, outermost] : products) {
    for (const std::string& file : called(bare_name(product))) {
      if (!is_compiled_source(file) && !product.starts_with('/')) add(file, product);
    }
  }
  for (const auto& [file, product] : files_naming(products)) add(file, product);
  while (!due.empty()) {
    const std::string file = std::move(due.back());
    due.pop_back();
    for (const std::string& name : names_in(file)) {
      for (const std::string& other : called(name)) add(other, found.at(file));
    }
  }
  return found;
}

// A name without an ending may be a module's, or that of a program which make builds by itself.
std::vector<std::string> generators::called(const std::string& name) const {
  std::vector<std::string> all;
  for (auto [each, end] = by_bare_name_.equal_range(bare_name(name)); each != end; ++each) {
    const fs::path file = each->second;
    if (file.filename() == name || (bare_name(file) == name && !is_prose_or_settings(file)))
      all.push_back(file);
  }
  return all;
}

const build_targets& generators::targets() {
  if (!targets_) {
    targets_.emplace();
    for (const auto& [name, path] : by_bare_name_) {
      if (is_build_script(path) || path.ends_with(".sh") || path.ends_with(".am"))
        targets_->add_script(start_of_file(root_ / path));
    }
  }
  return *targets_;
}

}  // namespace gpusweep
