#include "engine/script.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <set>

#include "base/text.hpp"
#include "engine/file_kinds.hpp"

namespace gpusweep {
namespace {

constexpr std::size_t most_expanded_bytes = std::size_t{1} << 20U;

bool has_any_of(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts,
                             [&](auto part) { return text.find(part) != std::string::npos; });
}

bool is_writing_line(const std::string& line) {
  return has_any_of(line,
                    {"write",     "save",    "dump",   "tofile",   "to_csv",         "to_parquet",
                     "to_pickle", "to_json", "to_hdf", "ofstream", "configure_file", "urlretrieve",
                     "O_WRONLY",  "O_RDWR",  "\"w\"",  "'w'",      "\"wb\"",         "'wb'",
                     "\"w+",      "'w+",     "\"wt\"", "'wt'"});
}

bool is_reading_line(const std::string& line) {
  return has_any_of(line, {"load(", "fromfile(", "read(", "read_", "ifstream", "\"r\"", "'r'",
                           "\"rb\"", "'rb'", "loadtxt(", "genfromtxt(", "readlines("}) &&
         !has_any_of(line, {"download("});
}

// To a file that may be a program's input.
bool is_writing_data(const std::string& line) {
  return is_writing_line(replace_all(
      replace_all(replace_all(line, "savefig", ""), "stdout.write", ""), "stderr.write", ""));
}

mention mention_in(const std::string& line, const std::string& name) {
  constexpr std::array before_output{">", "-o", "-O", "of", "tee", "--out", "--output", "OUTPUT"};
  constexpr std::array viewers{"rm", "cat", "head",   "tail",     "wc",
                               "ls", "du",  "md5sum", "sha256sum"};
  const std::vector<std::string> words = path_words(line);
  mention found = mention::none;
  for (std::size_t i = 0; i < words.size() && !is_import_line(line); ++i) {
    if (!is_word_for(words[i], name) || words[0] == "rm" || (i > 0 && words[i - 1] == "<"))
      continue;
    const bool copies = (words[0] == "cp" || words[0] == "mv") && i + 1 == words.size();
    if (copies || (i > 0 && std::ranges::count(before_output, words[i - 1]) > 0) ||
        is_writing_line(line))
      return mention::writes;
    const bool views =
        std::ranges::count(viewers, words[0]) > 0 && !has_any_of(line, {"|", ";", "&"});
    if (!views && !is_reading_line(line)) found = mention::unclear;
  }
  return found;
}

// With the values of its variables in their places. The last may use those before it.
std::string expanded(std::string text) {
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

// In `--input-file` it finds input_file.
std::vector<std::string> identifiers_in(std::string text) {
  std::ranges::replace(text, '-', '_');
  std::ranges::replace_if(
      text, [](unsigned char each) { return std::isalnum(each) == 0 && each != '_'; }, ' ');
  std::vector<std::string> all = split(text, ' ');
  for (std::string& each : all) each.erase(0, each.find_first_not_of('_'));
  std::erase(all, "");
  return all;
}

// The variable that a line assigns to, and the options that it declares.
std::vector<std::string> names_given_by(const std::string& line) {
  std::vector<std::string> all;
  for (const std::string& word : path_words(line)) {
    if (word.starts_with("--")) std::ranges::copy(identifiers_in(word), std::back_inserter(all));
  }
  const std::string left = line.substr(0, line.find('='));
  if (left != line && left.find('(') == std::string::npos) {
    const auto names = identifiers_in(left.substr(0, left.find(": ")));
    if (!names.empty()) all.push_back(names.back());
  } else if (const auto at = line.find("add_argument("); at != std::string::npos && all.empty()) {
    if (const auto names = identifiers_in(line.substr(at)); names.size() > 1)
      all.push_back(names[1]);
  }
  return all;
}

bool is_named_for_viewing(const std::filesystem::path& file) {
  constexpr std::array starts{"plot",  "show",    "view", "visuali",
                              "analy", "inspect", "test", "chart"};
  return !may_generate(file) && std::ranges::any_of(starts, [&](const char* start) {
    return fold(bare_name(file)).starts_with(start);
  });
}

// What a step of a makefile defines: a rule's targets, or a variable. Nothing for any other step.
std::vector<std::string> defined_by(const script::step& one) {
  const auto end = one[0].find_first_of(":=");
  if (end == std::string::npos || one[0].starts_with('\t')) return {};
  const std::string head = one[0].substr(0, end);
  std::vector<std::string> words = path_words(replace_all(head, "%", "/-/"));
  std::erase(words, "+");
  if (words.empty() || head.find('$') != std::string::npos) return {};
  for (const char* directive :
       {"export", "override", "define", "ifeq", "ifneq", "else", "SHELL", "VPATH", "PATH",
        ".SHELLFLAGS", ".ONESHELL", ".EXPORT_ALL_VARIABLES"}) {
    if (words[0] == directive) return {};
  }
  return words;
}

// A pattern's % stands as /-/ here.
bool may_stand_for(std::string_view defined, const std::string& word) {
  const auto stem = defined.find("/-/");
  if (stem != std::string::npos) return word.ends_with(defined.substr(stem + 3));
  if (defined.ends_with('+')) defined.remove_suffix(1);
  return is_word_for(word, std::string(defined)) || is_word_for(defined, word);
}

}  // namespace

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

script::script(const std::filesystem::path& file, std::string text)
    : text_(replace_all(std::move(text), "\\\n", " ")),
      is_for_build_(is_build_script(file)),
      is_for_viewing_(is_named_for_viewing(file)) {
  const std::string first = text_.substr(0, text_.find('\n'));
  const std::string ending = file.extension();
  is_cmake_ = file.filename() == "CMakeLists.txt" || ending == ".cmake";
  has_rules_ = lower(file.filename().string()).ends_with("makefile") || ending == ".mk";
  is_program_ = is_compiled_source(file) || ending == ".py" ||
                (first.starts_with("#!") && !has_any_of(first, {"sh", "make"}));
  if (text_.find('\0') == std::string::npos) find_steps(is_compiled_source(file));
}

void script::find_steps(bool has_directives) {
  std::ptrdiff_t depth = 0;
  for (const std::string& line : split(is_program_ ? text_ : expanded(text_), '\n')) {
    const std::string_view start = trim(line);
    const bool is_comment = start.starts_with("//") || start.starts_with("/*") ||
                            (start.starts_with('#') && !has_directives);
    if (start.empty() || (is_comment && (depth == 0 || is_cmake_))) continue;
    const bool goes_on = depth > 0 || (has_rules_ && line.starts_with('\t'));
    if (steps_.empty() || !goes_on) steps_.emplace_back();
    steps_.back().push_back(line);
    if (is_cmake_) depth += std::ranges::count(line, '(') - std::ranges::count(line, ')');
    if (has_rules_ && line.starts_with("define ")) ++depth;
    if (has_rules_ && line.starts_with("endef")) --depth;
  }
}

mention script::mention_by(const step& one, const std::string& name, bool is_directory) const {
  const std::string head = one[0].substr(0, one[0].find(':'));
  const auto is_it = [&](const std::string& word) { return is_word_for(word, name); };
  if (has_rules_ && head != one[0] && std::ranges::any_of(path_words(head), is_it))
    return mention::writes;
  mention found = mention::none;
  for (const std::string& line : one) {
    // In a program, a bare `data` is a variable.
    const bool is_named = is_program_ && is_directory
                              ? has_any_of(line, {name + '/', name + '"', name + '\''})
                              : line.find(name) != std::string::npos;
    if (is_named) found = std::max(found, mention_in(line, name));
  }
  return is_for_build_ && found != mention::writes ? mention::none : found;
}

bool script::writes_data() const {
  return std::ranges::any_of(steps_, [](const step& one) { return is_writing_data(one[0]); });
}

bool script::is_reader() const {
  const auto reads = [](const step& one) { return is_reading_line(one[0]); };
  const auto hands_on = [](const step& one) {
    return has_any_of(one[0], {"argv", "args."}) && !is_reading_line(one[0]);
  };
  return is_program_ && !writes_data() &&
         (is_for_viewing_ ||
          (std::ranges::any_of(steps_, reads) && std::ranges::none_of(steps_, hands_on)));
}

bool script::only_reads(const step& one, const std::string& name) const {
  const auto opens = [](const std::string& line) {
    const auto call = line.find("open(");
    return call != std::string::npos && line.find(',', call) > line.find(')', call);
  };
  std::set<std::string> holders;
  std::set<const step*> seen;
  bool is_read = false;
  bool is_handed_on = false;
  const auto take = [&](const step& use) {
    const std::string& line = use[0];
    const std::vector<std::string> given = names_given_by(line);
    if (is_reading_line(line) || opens(line)) {
      is_read = true;
    } else {
      holders.insert(given.begin(), given.end());
      const bool is_call =
          replace_all(replace_all(line, "add_argument(", ""), "Path(", "").find('(') !=
          std::string::npos;
      is_handed_on = is_handed_on || given.empty() || is_call;
    }
    return !is_writing_data(line);
  };
  seen.insert(&one);
  if (!take(one)) return false;
  for (std::size_t known = 0; known != holders.size();) {
    known = holders.size();
    for (const step& other : steps_) {
      const auto is_holder = [&](const std::string& each) { return holders.contains(each); };
      const auto words = identifiers_in(replace_all(replace_all(other[0], name, ""), "/", "_"));
      if (std::ranges::any_of(words, is_holder) && seen.insert(&other).second && !take(other))
        return false;
    }
  }
  // A function that is given the name may be the one that writes.
  if (!writes_data()) return is_read || is_for_viewing_;
  return is_read && (is_for_viewing_ || !is_handed_on);
}

// The rules and variables that the taken steps name, and every step that may act on all.
std::vector<bool> script::rules_behind(std::vector<bool> is_taken) const {
  std::set<std::string> words;
  const auto take = [&](std::size_t i) {
    is_taken[i] = true;
    for (std::string& each : path_words(join(steps_[i], " "))) words.insert(std::move(each));
    // What a rule needs may be built by one of make's own rules.
    const std::string& head = steps_[i][0];
    if (const auto colon = head.find(':');
        colon != std::string::npos && !trim(head.substr(colon + 1)).empty()) {
      words.insert({"CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "LDLIBS"});
    }
  };
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    if (is_taken[i] || defined_by(steps_[i]).empty()) take(i);
  }
  for (std::size_t known = 0; known != words.size();) {
    known = words.size();
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      const auto is_named = [&](const std::string& defined) {
        return std::ranges::any_of(words,
                                   [&](const auto& word) { return may_stand_for(defined, word); });
      };
      if (!is_taken[i] && std::ranges::any_of(defined_by(steps_[i]), is_named)) take(i);
    }
  }
  return is_taken;
}

// All but the commands about targets and tests that the taken steps don't name.
std::vector<bool> script::commands_behind(std::vector<bool> is_taken) const {
  std::set<std::string> words;
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      const std::vector<std::string> own = path_words(join(steps_[i], " "));
      const bool is_about_one =
          own.size() > 1 && (own[0].starts_with("target_") ||
                             has_any_of(own[0], {"add_executable", "add_library",
                                                 "add_custom_target", "add_test", "install"}));
      if (!is_taken[i] && is_about_one && !words.contains(own[1])) continue;
      is_taken[i] = true;
      for (const std::string& each : own) has_grown = words.insert(each).second || has_grown;
    }
  }
  return is_taken;
}

std::string script::part_behind(const std::string& name, bool is_directory) const {
  // What looks like a comment may be text that it writes.
  if (!has_rules_ && !is_cmake_) return text_;
  std::vector<bool> is_taken;
  is_taken.reserve(steps_.size());
  for (const step& one : steps_)
    is_taken.push_back(mention_by(one, name, is_directory) != mention::none);
  is_taken = has_rules_ ? rules_behind(std::move(is_taken)) : commands_behind(std::move(is_taken));
  std::string part;
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    if (is_taken[i]) part += join(steps_[i], "\n") + '\n';
  }
  return part;
}

}  // namespace gpusweep
