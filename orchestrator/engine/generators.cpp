#include "engine/generators.hpp"

#include <cctype>

#include "base/git_command.hpp"
#include "base/text.hpp"
#include "engine/file_kinds.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

bool has_any_of(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts,
                             [&](auto part) { return text.find(part) != std::string::npos; });
}

// What may be paths. A redirection is a word too.
std::vector<std::string> path_words(const std::string& line) {
  std::string text = replace_all(replace_all(line, ">", " > "), "<", " < ");
  std::ranges::replace_if(
      text,
      [](unsigned char each) {
        return each < 128 && std::isalnum(each) == 0 &&
               std::string_view("_.+-/<>").find(static_cast<char>(each)) == std::string::npos;
      },
      ' ');
  std::vector<std::string> all = split(text, ' ');
  std::erase(all, "");
  return all;
}

bool is_word_for(std::string_view word, const std::string& name) {
  if (word.ends_with('/')) word.remove_suffix(1);
  return word == name || word.ends_with('/' + name);
}

bool is_import_line(const std::string& line) {
  const std::string_view text = trim(line);
  return text.starts_with("#include") || text.starts_with("import ") || text.starts_with("from ");
}

// From the weakest to the strongest.
enum class mention : std::uint8_t { none, unclear, writes };

// A line that evidently reads or removes the file doesn't count.
mention mention_in(const std::string& line, const std::string& name) {
  constexpr std::array before_output{">", "-o", "-O", "of", "tee", "--out", "--output", "OUTPUT"};
  const std::vector<std::string> words = path_words(line);
  mention found = mention::none;
  for (std::size_t i = 0; i < words.size() && !is_import_line(line); ++i) {
    if (!is_word_for(words[i], name) || words[0] == "rm" || (i > 0 && words[i - 1] == "<"))
      continue;
    const bool copies = (words[0] == "cp" || words[0] == "mv") && i + 1 == words.size();
    if (copies || (i > 0 && std::ranges::count(before_output, words[i - 1]) > 0) ||
        has_any_of(line, {"write", "save", "dump", "tofile", "to_csv", "ofstream", "configure_file",
                          "\"w\"", "'w'", "\"wb\"", "'wb'"}))
      return mention::writes;
    if (!has_any_of(line, {"load(", "fromfile(", "read(", "read_", "ifstream", "\"r\"", "'r'",
                           "\"rb\"", "'rb'"}))
      found = mention::unclear;
  }
  return found;
}

// A tracked text file, as the steps that it takes.
class script {
 public:
  script(const fs::path& root, const fs::path& file) : is_for_build_(is_build_script(file)) {
    const std::string text = replace_all(start_of_file(root / file), "\\\n", " ");
    const std::string first = text.substr(0, text.find('\n'));
    const std::string ending = file.extension();
    const bool is_cmake = file.filename() == "CMakeLists.txt" || ending == ".cmake";
    has_rules_ = lower(file.filename().string()).ends_with("makefile") || ending == ".mk";
    is_program_ = is_compiled_source(file) || ending == ".py" ||
                  (first.starts_with("#!") && !has_any_of(first, {"sh", "make"}));
    if (text.find('\0') != std::string::npos) return;
    std::ptrdiff_t depth = 0;
    for (const std::string& line : split(is_program_ ? text : expanded(text), '\n')) {
      const std::string_view start = trim(line);
      const bool is_comment = start.starts_with("//") || start.starts_with("/*") ||
                              (start.starts_with('#') && !is_compiled_source(file));
      if (start.empty() || is_comment) continue;
      const bool goes_on = depth > 0 || (has_rules_ && line.starts_with('\t'));
      if (steps_.empty() || !goes_on) steps_.emplace_back();
      steps_.back().push_back(line);
      if (is_cmake) depth += std::ranges::count(line, '(') - std::ranges::count(line, ')');
    }
  }

  // A line, a rule of make with its recipe, or a command of CMake.
  using step = std::vector<std::string>;

  [[nodiscard]] const std::vector<step>& steps() const { return steps_; }

  // Its lines all work together, unlike the commands of a shell.
  [[nodiscard]] bool is_program() const { return is_program_; }

  // A build script names its products' users too, so only what is evident counts there.
  [[nodiscard]] mention mention_by(const step& one, const std::string& name) const {
    const std::string head = one[0].substr(0, one[0].find(':'));
    const auto is_it = [&](const std::string& word) { return is_word_for(word, name); };
    if (has_rules_ && head != one[0] && std::ranges::any_of(path_words(head), is_it))
      return mention::writes;
    mention found = mention::none;
    for (const std::string& line : one) {
      if (line.find(name) != std::string::npos) found = std::max(found, mention_in(line, name));
    }
    return is_for_build_ && found != mention::writes ? mention::none : found;
  }

 private:
  // With the values of its variables in their places. The last may use those before it.
  static std::string expanded(std::string text) {
    std::map<std::string, std::string> values;
    std::vector<std::string> names;
    for (const std::string& whole : split(text, '\n')) {
      const bool is_set = trim(whole).starts_with("set(");
      const std::string_view line = trim(whole).substr(is_set ? 4 : 0);
      const auto end = line.find(is_set ? ' ' : '=');
      const std::string name(line.substr(0, line.find_first_of(" \t:?+=")));
      if (end == std::string::npos || !is_plain(name, "_") ||
          line.find_first_not_of(" \t:?+", name.size()) < end)
        continue;
      if (!values.contains(name)) names.insert(names.begin(), name);
      values[name] += (values[name].empty() ? "" : " ") + std::string(trim(line.substr(end + 1)));
    }
    for (const std::string& name : names) {
      for (const std::string& use : {"$(" + name + ')', "${" + name + '}', '$' + name}) {
        if (text.size() < most_expanded_bytes) text = replace_all(text, use, values[name]);
      }
    }
    return text;
  }

  static constexpr std::size_t most_expanded_bytes = std::size_t{1} << 20U;

  std::vector<step> steps_;
  bool is_for_build_;
  bool has_rules_ = false;
  bool is_program_ = false;
};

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
      const mention how = text.mention_by(step, name);
      const bool is_evident = how == mention::writes;
      if (!is_evident && (how == mention::none || !takes_unclear || own_->contains(file))) continue;
      if (among_->has_changed(file) && !is_prose_or_settings(file)) return file;
      if (text.is_program() && !is_evident && !may_generate(file)) continue;
      std::string found = text.is_program() ? used_by(file) : used_in(text, step, is_evident);
      if (!found.empty()) return found;
    }
    return "";
  }

 private:
  const script& script_of(const std::string& file) {
    return scripts_.try_emplace(file, *root_, file).first->second;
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
            text.mention_by(other, path.filename()) == mention::writes)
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

generators::generators(const git_repository& repository, std::set<std::string> changed)
    : root_(repository.root()), changed_(std::move(changed)) {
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
