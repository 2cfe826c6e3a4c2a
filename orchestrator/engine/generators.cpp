#include "engine/generators.hpp"

#include "base/git_command.hpp"
#include "base/text.hpp"
#include "engine/file_kinds.hpp"
#include "engine/script.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

// Such as k.h.in or k.py for k.h.
bool is_namesake_of(const std::string& product, const std::string& source) {
  return bare_name(source) == bare_name(product) && !is_compiled_source(source) &&
         !is_prose_or_settings(source);
}

// The products by their names, and by those of their ignored directories, since a generator may be
// told only that. The flag marks a directory's. A name with a space goes by its last word.
std::map<std::pair<std::string, bool>, std::string> names_of(const ignored_files& products) {
  std::map<std::pair<std::string, bool>, std::string> all;
  const auto add = [&](const fs::path& path, bool is_directory, const std::string& product) {
    if (const std::vector<std::string> words = path_words(path.filename()); !words.empty())
      all.try_emplace({words.back(), is_directory}, product);
  };
  for (const auto& [product, outermost] : products) {
    add(product, false, product);
    if (outermost != product) add(fs::path(product).parent_path(), true, product);
  }
  return all;
}

bool may_hold_steps(const fs::path& file) {
  return !file.empty() && (!is_prose_or_settings(file) || file.extension() == ".yml");
}

// For one cell. Each of its calls gives a changed file, or nothing.
class generator_search {
 public:
  generator_search(const generators& among, const fs::path& root, const std::set<std::string>& own)
      : among_(&among), root_(&root), own_(&own) {}

  // A name without an ending may be any word, so it needs more evidence.
  std::string behind(const std::string& name, const std::string& file, bool is_directory) {
    const script& text = script_of(file);
    const bool is_telling = name.find('.') != std::string::npos || may_generate(file);
    const bool takes_unclear = is_telling && !is_directory && !is_prose_or_settings(file);
    for (const script::step& step : text.steps()) {
      const mention how = text.mention_by(step, name, is_directory);
      const bool is_evident = how == mention::writes;
      if (!is_evident && (how == mention::none || !takes_unclear || own_->contains(file))) continue;
      if (!is_evident && only_reads(text, step, name)) continue;
      if (!is_prose_or_settings(file) && has_changed_for(file, name, is_directory)) return file;
      if (text.is_program() && !is_evident && !may_generate(file)) continue;
      std::string found = text.is_program() ? used_by(file) : used_in(text, step, is_evident);
      if (!found.empty()) return found;
    }
    return "";
  }

 private:
  const script& script_of(const std::string& file) {
    return scripts_.try_emplace(file, file, start_of_file(*root_ / file)).first->second;
  }

  [[nodiscard]] bool has_changed_for(const std::string& file, const std::string& name,
                                     bool is_directory) const {
    if (!among_->has_changed(file)) return false;
    const auto [before, after] = among_->texts_of(file);
    return script(file, before).part_behind(name, is_directory) !=
           script(file, after).part_behind(name, is_directory);
  }

  // Of a step that doesn't show by itself what it does with the file.
  bool only_reads(const script& text, const script::step& step, const std::string& name) {
    if (text.is_program()) return text.only_reads(step, name);
    bool has_reader = false;
    for (const std::string& word : path_words(join(step, " "))) {
      for (const std::string& file : files_for(word)) {
        if (!script_of(file).is_reader()) return false;
        has_reader = true;
      }
    }
    return has_reader;
  }

  // A word may have a variable's value or a way up in front.
  [[nodiscard]] std::vector<std::string> files_for(std::string word) const {
    for (auto slash = word.find('/'); slash != std::string::npos; slash = word.find('/')) {
      if (auto found = among_->tracked_as(word); !found.empty()) return found;
      word.erase(0, slash + 1);
    }
    return among_->tracked_as(word);
  }

  std::string among(const std::vector<std::string>& files, bool spares_own) {
    for (const std::string& file : files) {
      if (spares_own && own_->contains(file)) continue;
      if (among_->has_changed(file)) return file;
      if (std::string found = used_by(file); !found.empty()) return found;
    }
    return "";
  }

  // What a generator includes, imports or names is part of it.
  std::string used_by(const std::string& file) {
    if (is_build_script(file) || is_prose_or_settings(file) || !seen_files_.insert(file).second)
      return "";
    for (const script::step& step : script_of(file).steps()) {
      const bool is_import = is_import_line(step[0]);
      for (const std::string& word : path_words(step[0])) {
        std::string found =
            word.find_first_of("./") != std::string::npos ? among(files_for(word), !is_import) : "";
        if (found.empty() && is_import && !is_compiled_source(file))
          found = among(files_for(replace_all(word, ".", "/") + ".py"), false);
        if (!found.empty()) return found;
      }
    }
    return "";
  }

  // A step may use what another has made, or a program that make builds without a rule.
  std::string used_in(const script& text, const script::step& step, bool is_evident) {
    if (!seen_steps_.emplace(&step, is_evident).second) return "";
    for (const std::string& word : path_words(join(step, " "))) {
      const fs::path path = word;
      std::vector<std::string> files = files_for(word);
      if (is_evident && (!path.has_extension() || path.extension() == ".o")) {
        for (const char* ending : {".c", ".cc", ".cpp", ".cu"})
          std::ranges::copy(files_for(path.stem().string() + ending), std::back_inserter(files));
      }
      std::string found = among(files, !is_evident);
      for (const script::step& other : text.steps()) {
        if (found.empty() && is_evident && path.has_filename() &&
            text.mention_by(other, path.filename(), false) == mention::writes)
          found = used_in(text, other, true);
      }
      if (!found.empty()) return found;
    }
    return "";
  }

  const generators* among_;
  const fs::path* root_;
  const std::set<std::string>* own_;
  std::map<std::string, script> scripts_;
  std::set<std::string> seen_files_;
  std::set<std::pair<const script::step*, bool>> seen_steps_;
};

}  // namespace

generators::generators(const git_repository& repository, std::set<std::string> changed,
                       text_reader texts_of)
    : root_(repository.root()), changed_(std::move(changed)), texts_of_(std::move(texts_of)) {
  std::set<std::string> all = changed_;
  for (std::string& each : lines_of(ask_git(root_, {"ls-files", "-z"}), '\0'))
    all.insert(std::move(each));
  for (const std::string& each : all) by_name_.emplace(fs::path(each).filename(), each);
}

std::vector<std::string> generators::tracked_as(const std::string& tail) const {
  std::vector<std::string> all;
  for (auto [each, end] = by_name_.equal_range(fs::path(tail).filename()); each != end; ++each) {
    if (is_word_for(each->second, tail)) all.push_back(each->second);
  }
  return all;
}

std::optional<generators::link> generators::changed_behind(const ignored_files& products,
                                                           const std::set<std::string>& own) const {
  for (const auto& [product, outermost] : products) {
    for (const std::string& each : changed_) {
      if (is_namesake_of(product, each) && !own.contains(each)) return link{product, each};
    }
  }
  const auto sought = names_of(products);
  std::string patterns;
  for (const auto& [name, product] : sought) patterns += name.first + '\n';
  if (patterns.empty() || changed_.empty()) return std::nullopt;
  // It exits 1 if it finds nothing.
  const program_result naming =
      ask_git(root_, {"grep", "-lIFz", "--no-color", "-f", "-"}, patterns);
  generator_search among(*this, root_, own);
  for (const fs::path file : split(naming.output, '\0')) {
    if (!may_hold_steps(file)) continue;
    const std::string text = start_of_file(root_ / file);
    for (const auto& [name, product] : sought) {
      if (text.find(name.first) == std::string::npos) continue;
      if (std::string source = among.behind(name.first, file, name.second); !source.empty())
        return link{product, std::move(source)};
    }
  }
  return std::nullopt;
}

}  // namespace gpusweep
