#include "kernel_spec/source/compiler_options.hpp"

#include <algorithm>
#include <stdexcept>

#include "kernel_spec/source/option_table.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

using word_list = std::vector<std::string>;

const int most_options_files = 64;
const char* const white_space = " \t\r\n";

// A quoted or escaped separator doesn't count. Quotes and backslashes stay.
word_list divided(const std::string& text, const std::string& separators) {
  word_list words(1);
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote == 0 && separators.find(c) != std::string::npos) {
      words.emplace_back();
      continue;
    }
    words.back() += c;
    if (c == '\\' && i + 1 < text.size()) {
      words.back() += text[++i];
    } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    }
  }
  words.erase(std::remove(words.begin(), words.end(), ""), words.end());
  return words;
}

std::string unquoted(const std::string& word) {
  std::string text;
  char quote = 0;
  for (std::size_t i = 0; i < word.size(); ++i) {
    const char c = word[i];
    if (c == '\\' && i + 1 < word.size() && word[i + 1] != ',') {
      text += word[++i];
    } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else {
      text += c;
    }
  }
  return text;
}

// As in -Xcompiler="-fPIC -O3", where the quotes were meant for a shell.
std::string without_outer_quotes(const std::string& text) {
  const bool has_them = text.size() >= 2 && (text[0] == '"' || text[0] == '\'') &&
                        text.find(text[0], 1) == text.size() - 1;
  return has_them ? text.substr(1, text.size() - 2) : text;
}

bool is_linkable(const std::string& path) {
  const std::string extension = path.substr(std::min(path.rfind('.'), path.size()));
  return extension == ".a" || extension == ".o" || is_shared_library(path);
}

// `rest` is where in the word its value starts, or its length if the word is only the name.
const known_option* find_option(option_tool tool, const std::string& word, std::size_t& rest) {
  const known_option* attached = nullptr;
  const std::string name = word.substr(0, word.find('='));
  for (const known_option& each : options_known_to(tool)) {
    if (name == each.name || name == each.long_name) {
      rest = std::min(name.size() + 1, word.size());
      return &each;
    }
    if (each.takes == option_value::attached && starts_with(word, each.name)) attached = &each;
  }
  if (attached != nullptr) rest = attached->name.size();
  return attached;
}

// People paste pieces of a line, such as "-O3 -gencode arch=...". But a path or a macro's value may
// hold a space too, so only a space before an option or after its bare name divides an entry.
word_list words_of_entries(const word_list& entries) {
  word_list words;
  const auto awaits_value = [&]() -> bool {
    std::size_t rest = 0;
    const known_option* last =
        words.empty() ? nullptr : find_option(option_tool::nvcc, words.back(), rest);
    return last != nullptr && last->takes != option_value::none && last->name != "-Werror" &&
           (words.back() == last->name || words.back() == last->long_name);
  };
  for (const std::string& entry : entries) {
    const bool is_whole = awaits_value() && starts_with(words.back(), "-X");
    bool is_first = true;
    for (const std::string& piece : is_whole ? word_list{entry} : divided(entry, white_space)) {
      const bool is_option =
          piece.size() > 1 && piece[0] == '-' && (piece[1] < '0' || piece[1] > '9');
      if (is_first || is_option || awaits_value() || words.back() == "-Werror") {
        words.push_back(piece);
      } else {
        (words.back() += ' ') += piece;
      }
      is_first = false;
    }
  }
  return words;
}

// Build systems leave it to nvcc to pass these on.
bool is_of_host_compiler(const std::string& word) {
  for (const char* start : {"-W", "-f", "-m", "-pthread", "-pedantic", "-rdynamic", "-pipe"}) {
    if (starts_with(word, start)) return !starts_with(word, "-fdevice") && word != "-minimal";
  }
  return false;
}

// To nvcc, -DA=1,B is two macros. It would refuse -DT=pair<int,int>, which here stays one.
word_list macros_in(const std::string& value) {
  const word_list pieces = divided(value, ",");
  const auto names_macro = [](const std::string& piece) -> bool {
    const auto end = std::find_if_not(piece.begin(), piece.end(), is_name_character);
    return end != piece.begin() && piece[0] > '9' && (end == piece.end() || *end == '=');
  };
  const bool is_list = pieces.size() > 1 && std::all_of(pieces.begin(), pieces.end(), names_macro);
  return is_list ? pieces : word_list{value};
}

class option_parser {
 public:
  explicit option_parser(const options_reader& read) : read_(&read) {}

  std::vector<compiler_option> parse(const word_list& words) {
    take_all(option_tool::nvcc, words);
    // An option of these may be in one -Xcompiler or -Xlinker, and its value in the next.
    take_all(option_tool::host_compiler, word_list(for_host_));
    take_all(option_tool::linker, word_list(for_linker_));
    return made_;
  }

 private:
  void take_all(option_tool tool, const word_list& words) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      std::size_t rest = 0;
      const known_option* known = find_option(tool, words[i], rest);
      if (known == nullptr) {
        take_unknown(tool, words[i]);
        continue;
      }
      std::string value = words[i].substr(rest);
      const bool has_next = i + 1 < words.size();
      // That is the host compiler's -Werror, which has no value.
      const bool stands_alone = known->name == "-Werror" && (!has_next || words[i + 1][0] == '-');
      if (known->takes != option_value::none && value.empty() && !stands_alone) {
        if (!has_next) throw std::invalid_argument("the option " + words[i] + " needs a value");
        value = words[++i];
      }
      take({tool, known->kind, known->name, value});
    }
  }

  void take_unknown(option_tool tool, const std::string& word) {
    if (starts_with(word, "-Wl,")) {
      pass_on(word.substr(4), for_linker_);
    } else if (word == "-Wp" || starts_with(replaced(word, "\\,", ","), "-Wp,")) {
      // The host compiler takes its preprocessor's options as they are.
      take_all(option_tool::host_compiler, divided(replaced(word, "\\,", ",").substr(3), ","));
    } else if (starts_with(word, "@")) {
      take({tool, option_kind::options_file, "-optf", word.substr(1)});
    } else if (word[0] != '-' && is_linkable(unquoted(word))) {
      made_.push_back({tool, option_kind::linked_file, "", unquoted(word)});
    } else if (tool != option_tool::nvcc) {
      made_.push_back({tool, option_kind::for_host_code, word, ""});
    } else if (is_of_host_compiler(word)) {
      for_host_.push_back(word);
    } else if (word[0] == '-') {
      made_.push_back({tool, option_kind::other, word, ""});
    } else if (!made_.empty() && (made_.back().kind == option_kind::architecture ||
                                  starts_with(made_.back().name, "-diag-"))) {
      (made_.back().value += ',') += word;  // YAML's [a, b] has divided it at its comma
    } else {
      throw std::invalid_argument(
          "a compiler option starts with -, like --use_fast_math, or is the path of a library or "
          "an "
          "object; " +
          word + " is neither");
    }
  }

  void take(compiler_option option) {
    if (option.name == "-Xcompiler" || option.name == "-Xlinker") {
      pass_on(option.value, option.name == "-Xlinker" ? for_linker_ : for_host_);
      return;
    }
    if (option.kind == option_kind::macro && option.tool == option_tool::nvcc) {
      for (const std::string& each : macros_in(option.value))
        made_.push_back({option.tool, option.kind, option.name, each});
      return;
    }
    if (!option.names_path() && option.kind != option_kind::library_name) {
      if (option.kind != option_kind::macro) option.value = without_outer_quotes(option.value);
      made_.push_back(option);
      return;
    }
    for (const std::string& each : divided(std::string(option.value), ",")) {
      option.value = unquoted(each);
      made_.push_back(option);
      // The loader's own variable, as in -rpath $ORIGIN.
      if (contains(each, "$"))
        made_.back() = {option.tool, option_kind::toolchain, option.name, each};
      if (option.kind == option_kind::options_file) take_file(option);
    }
  }

  void take_file(const compiler_option& option) {
    if (++files_read_ > most_options_files)
      throw std::invalid_argument("the options file " + option.value + " includes itself");
    const std::string text = (*read_)(option.value);
    take_all(option.tool,
             option.tool == option_tool::nvcc ? words_of_line(text) : divided(text, white_space));
  }

  // nvcc hands these to a shell.
  static void pass_on(const std::string& list, word_list& to) {
    for (const std::string& each : divided(without_outer_quotes(list), ", \t")) to.push_back(each);
  }

  const options_reader* read_;
  std::vector<compiler_option> made_;
  word_list for_host_;
  word_list for_linker_;
  int files_read_ = 0;
};

}  // namespace

std::vector<compiler_option> parse_options(const word_list& entries, const options_reader& read) {
  return option_parser(read).parse(words_of_entries(entries));
}

word_list words_of_line(const std::string& line) {
  word_list words;
  const std::string whole = replaced(replaced(line, "\xEF\xBB\xBF", ""), "\\\n", " ");
  for (const std::string& each : divided(whole, white_space)) words.push_back(unquoted(each));
  return words;
}

word_list folders_in_list(const std::string& list) {
  word_list folders;
  for (std::size_t start = 0; !list.empty() && start <= list.size();) {
    const std::size_t end = std::min(list.find(':', start), list.size());
    folders.push_back(end == start ? "." : list.substr(start, end - start));
    start = end + 1;
  }
  return folders;
}

bool is_shared_library(const std::string& path) {
  const std::size_t mark = path.rfind(".so");
  return mark != std::string::npos &&
         path.find_first_not_of(".0123456789", mark + 3) == std::string::npos;
}

}  // namespace sdk
}  // namespace gpusweep
