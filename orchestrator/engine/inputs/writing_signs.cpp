#include "engine/inputs/writing_signs.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"
#include "engine/inputs/file_kinds.hpp"

namespace gpusweep {
namespace {

using name_set = std::set<std::string>;

// A program also has a name before or after a dot, as in `out.c_str()` and `self.path`.
bool has_any_name(std::string_view text, const name_set& names, bool is_program = false) {
  const auto is_name = [&](const std::string& each) { return names.contains(each); };
  return std::ranges::any_of(path_words(text), [&](const std::string& word) {
    return is_name(word.substr(word.find_last_of("/+") + 1)) ||
           (is_program && word.find('/') == std::string::npos &&
            std::ranges::any_of(split(word, '.'), is_name));
  });
}

bool has_any_part(const std::string& text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view each) { return text.find(each) != std::string::npos; });
}

// Without comments. A rule's recipe and a call of CMake's stay with their first line.
std::vector<std::string> statements_of(const std::string& path, const std::string& text) {
  const bool is_script = is_build_script(path);
  const bool has_calls = path.ends_with("CMakeLists.txt") || path.ends_with(".cmake");
  std::vector<std::string> all;
  std::ptrdiff_t depth = 0;
  for (const std::string& line : split(replace_all(text, "\\\n", " "), '\n')) {
    const std::string_view start = trim(line);
    if (start.empty() || start.starts_with("//") ||
        (start.starts_with('#') && !is_compiled_source(path)))
      continue;
    if (!all.empty() && (has_calls ? depth > 0 : is_script && line.starts_with('\t'))) {
      all.back() += (has_calls ? ' ' : '\n') + line;
    } else {
      all.push_back(line);
    }
    depth += std::ranges::count(line, '(') - std::ranges::count(line, ')');
  }
  return all;
}

// The variable that a statement sets, or nothing.
std::string variable_set_by(const std::string& statement) {
  const std::vector<std::string> words = path_words(statement);
  if (words.size() > 2 && (lower(words[0]) == "set" || words[0] == "define") &&
      statement.find('=') == std::string::npos)
    return words[1];
  const std::string left = statement.substr(0, statement.find('='));
  if (left.size() == statement.size() || has_any_part(left, {"(", "\n", "-", "\""})) return "";
  std::vector<std::string> names = path_words(left.substr(0, left.find(": ")));
  std::erase(names, "+");
  return names.empty() ? "" : names.back().substr(names.back().rfind('.') + 1);
}

// A variable that holds a file's path stands for it. One that holds its contents doesn't.
void add_variables_for(const std::vector<std::string>& statements, bool is_program,
                       name_set& names) {
  for (const std::string& each : statements) {
    const std::string variable = variable_set_by(each);
    const std::string value = each.substr(each.find('=') + 1);
    if (!variable.empty() && has_any_name(value, names, is_program) &&
        !has_any_part(lower(value),
                      {"open(", "load(", "loadtxt(", "read(", "read_", "fromfile", "cat ", "<"}))
      names.insert(variable);
  }
}

std::string targets_of_rule(const std::string& statement) {
  const std::size_t colon = statement.find_first_of(":=\n");
  if (colon == std::string::npos || statement[colon] != ':' ||
      statement.find('=', colon) == statement.find_first_not_of(':', colon))
    return "";
  return statement.substr(0, colon);
}

// The words of a command that name its products.
std::string products_of_command(std::string line) {
  constexpr std::array marks{">",      "-o",          "-O",         "tee",
                             "OUTPUT", "OUTPUT_FILE", "BYPRODUCTS", "WRITE"};
  std::ranges::replace(line, '\t', ' ');
  line = replace_all(replace_all(line, ">", " > "), "(OUTPUT", "( OUTPUT");
  std::vector<std::string> words = split(replace_all(line, "(WRITE", "( WRITE"), ' ');
  std::erase(words, "");
  std::string all;
  for (std::size_t i = 1; i < words.size(); ++i) {
    const auto is_copy = [&](std::size_t at) {
      return words[at] == "cp" || words[at] == "mv" || words[at] == "@cp" || words[at] == "@mv";
    };
    const bool is_copied = (i > 1 && is_copy(i - 2) && !words[i - 1].starts_with('-')) ||
                           (i > 2 && is_copy(i - 3) && words[i - 2].starts_with('-'));
    if (is_copied || std::ranges::count(marks, words[i - 1]) > 0 ||
        words[i - 1].starts_with("configure_file(") || words[i].starts_with("of=") ||
        words[i].starts_with("--out") ||
        (words[i - 1].starts_with("--out") && words[i - 1].find('=') == std::string::npos))
      all += words[i] + ' ';
  }
  return all;
}

// With the statements that set their variables or make what they need, and those that include more.
void add_needed(const std::vector<std::string>& statements, std::vector<std::string>& lines) {
  std::multimap<std::string, const std::string*> by_name;
  for (const std::string& each : statements) {
    // In $(DIR)/app, the rule doesn't make DIR.
    for (const std::string& name :
         split(variable_set_by(each) + ' ' + targets_of_rule(each), ' ')) {
      if (const auto words = path_words(name); !words.empty()) by_name.emplace(words.back(), &each);
    }
    if (has_any_part('\n' + each, {"\ninclude", "\n-include", "\nsource ", "\n. "}))
      lines.push_back(each);
  }
  for (std::size_t i = 0; i < lines.size(); ++i) {
    for (const std::string& word : path_words(lines[i])) {
      for (auto [each, end] = by_name.equal_range(word); each != end; ++each)
        lines.push_back(*each->second);
      by_name.erase(word);
    }
  }
}

writing_signs signs_in_commands(const std::vector<std::string>& statements, bool has_rules,
                                const name_set& names, const name_set& programs,
                                const name_set& writers) {
  std::map<writing, std::vector<std::string>> found;
  for (const std::string& each : statements) {
    std::string products = has_rules ? targets_of_rule(each) + ' ' : "";
    for (const std::string& line : split(each, '\n')) products += products_of_command(line);
    if (has_any_name(products, names) || has_any_name(each, writers)) {
      found[writing::surely].push_back(each);
    } else if (has_any_name(each, names) && has_any_name(each, programs)) {
      found[writing::perhaps].push_back(each);
    }
  }
  if (found.empty()) return {};
  writing_signs made{found.rbegin()->first, found.rbegin()->second};
  add_needed(statements, made.lines);
  return made;
}

// Up to the parenthesis that closes the one at the start.
std::string arguments_from(const std::string& line, std::size_t start) {
  int depth = 0;
  for (std::size_t at = start; at < line.size(); ++at) {
    if (line[at] == '(') ++depth;
    if (line[at] == ')' && --depth == 0) return line.substr(start, at + 1 - start);
  }
  return line.substr(start);
}

// For each call that writes a file, the text that names it.
std::vector<std::string> files_written_in(const std::string& line) {
  std::vector<std::string> all;
  for (std::size_t at = line.find('('); at != std::string::npos; at = line.find('(', at + 1)) {
    const std::size_t near = at - std::min<std::size_t>(at, 80);
    const std::string before = line.substr(near, at - near);
    const std::string call = lower(before.substr(before.find_last_of(" .=(\t") + 1));
    const std::string arguments = arguments_from(line.substr(at, 400), 0);
    const bool opens =
        call.ends_with("open") && has_any_part(replace_all(arguments, "'", "\""),
                                               {"\"w\"", "\"wb\"", "\"wt\"", "\"w+", "O_CREAT"});
    if (call.starts_with("write_") || (opens && arguments.find(',') == std::string::npos)) {
      all.push_back(before);
    } else if (opens || before.find("ofstream") != std::string::npos ||
               has_any_part(call, {"save", "tofile", "to_csv", "to_pickle", "to_parquet",
                                   "writefile", "imwrite", "fs::write", "file::create"})) {
      all.push_back(arguments.substr(0, std::min(arguments.find("load"), arguments.find("read"))));
    }
  }
  return all;
}

writing_signs signs_in_program(const std::vector<std::string>& statements, const name_set& names) {
  bool is_named = false;
  bool writes = false;
  for (const std::string& each : statements) {
    is_named = is_named || has_any_name(each, names, true);
    for (const std::string& file : files_written_in(each)) {
      if (has_any_name(file, names, true)) return {writing::surely, statements};
      writes = true;
    }
  }
  return is_named && writes ? writing_signs{writing::perhaps, statements} : writing_signs{};
}

}  // namespace

bool holds_commands(const std::string& path) {
  return (is_build_script(path) && !path.ends_with(".py")) || path.ends_with(".sh") ||
         !std::filesystem::path(path).has_extension();
}

writing_signs signs_of_writing(const std::string& path, const std::string& text, name_set names,
                               const name_set& programs, const name_set& writers) {
  if (text.find('\0') != std::string::npos) return {};
  const std::vector<std::string> statements = statements_of(path, text);
  const std::string first_line = text.substr(0, text.find('\n'));
  const bool is_program = !holds_commands(path) || (first_line.starts_with("#!") &&
                                                    first_line.find("python") != std::string::npos);
  add_variables_for(statements, is_program, names);
  return is_program
             ? signs_in_program(statements, names)
             : signs_in_commands(statements, is_build_script(path), names, programs, writers);
}

}  // namespace gpusweep
