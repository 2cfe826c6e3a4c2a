#include "experiment/subjects/kernel/compile_commands.hpp"

#include <fmt/format.h>
#include <sstream>

#include "base/system/host.hpp"
#include "base/system/paths.hpp"
#include "exchange/json/json_reader.hpp"
#include "kernel_spec/source/compiler_options.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;
using sdk::compiler_option;
using sdk::option_kind;
using word_list = std::vector<std::string>;

constexpr const char* variable = "GPUSWEEP_COMPILE_COMMANDS";
constexpr const char* configuration_variable = "GPUSWEEP_CONFIGURATION";

struct request {
  std::string database;
  std::string source;  // whose entry is sought
  std::string output;  // a piece of that entry's object, or empty
};

// The format is clang's "JSON Compilation Database".
struct command {
  fs::path directory;
  fs::path file;
  word_list words;
  std::string output;
};

std::string escaped(const std::string& text) {
  std::string made;
  for (const char each : text) {
    if (std::string_view(" \t'\"\\").find(each) != std::string_view::npos) made += '\\';
    made += each;
  }
  return made;
}

std::string macro_name(const compiler_option& macro) {
  return macro.value.substr(0, macro.value.find_first_of("=("));
}

// A resumed run keeps the build that it began with, whatever the variable says now.
std::string chosen_database(const std::string& written, const kernel_files& files) {
  const auto file_in = [](const fs::path& path) {
    return (path.filename() == compile_commands_name ? path : path / compile_commands_name)
        .lexically_normal()
        .string();
  };
  const std::string named = written.empty() ? "" : file_in(written);
  if (files.is_resumed())
    return files.has_file(named) ? named
                                 : files.stored_called(compile_commands_name).value_or(named);
  const std::string given = environment_variable(variable);
  return given.empty() ? named : file_in(files.tree().relative(fs::absolute(given)));
}

std::optional<request> request_in(const yaml::node* key, const std::string& source,
                                  const kernel_files& files) {
  request asked{"", source, ""};
  if (key != nullptr && key->type == yaml::kind::mapping) {
    const yaml::fields fields(*key, "compile_commands", {"in", "like", "output"});
    if (const yaml::node* given = fields.find("in")) asked.database = files.path_in(*given, "in");
    if (const yaml::node* given = fields.find("like")) asked.source = files.path_in(*given, "like");
    asked.output = fields.text_or("output", "");
  } else if (key != nullptr) {
    if (fold(key->scalar("compile_commands")) == "false") return std::nullopt;
    asked.database = files.path_in(*key, "compile_commands");
  }
  asked.database = chosen_database(asked.database, files);
  if (!asked.database.empty()) return asked;
  if (key != nullptr) key->fail(fmt::format("give the build's folder as `in`, or in {}", variable));
  return std::nullopt;
}

command command_in(const nlohmann::json& entry) {
  command made;
  made.directory = entry.at("directory").get<std::string>();
  made.file = (made.directory / entry.at("file").get<std::string>()).lexically_normal();
  made.words = entry.contains("arguments") ? entry["arguments"].get<word_list>()
                                           : sdk::words_of_line(entry.at("command"));
  const auto flag = std::ranges::find(made.words, "-o");
  made.output = entry.value("output", made.words.end() - flag > 1 ? flag[1] : "");
  return made;
}

class database_reader {
 public:
  database_reader(request asked, kernel_files& files) : asked_(std::move(asked)), files_(&files) {}

  real_build read(const sdk::stage_definition& stage) {
    if (!files_->has_file(asked_.database)) {
      throw input_error(fmt::format(
          "there is no {}; CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, and `bear -- "
          "make` does for a Makefile",
          asked_.database));
    }
    refuse_if_stale();
    std::map<word_list, std::string> outputs;
    for (const command& each : commands())
      outputs.try_emplace(transformed(without_own(options_of(each), stage), entry_for),
                          each.output);
    if (outputs.size() > 1) {
      throw input_error(fmt::format(
          "{} compiles {} in different ways, into {}; choose one with a piece of that path, as in "
          "`compile_commands: {{in: {}, output: ...}}`",
          asked_.database, asked_.source,
          join(transformed(outputs, [](const auto& each) { return json_quote(each.second); }),
               " and "),
          json_quote(folder())));
    }
    made_.options = outputs.begin()->first;
    return made_;
  }

 private:
  [[nodiscard]] std::string folder() const { return normal_path(fs::path(asked_.database) / ".."); }

  std::string text_of(const std::string& path) {
    made_.paths.insert(path);
    return *files_->read(path, false).bytes;
  }

  // Only the working tree's files have dates that say anything.
  void refuse_if_stale() const {
    if (files_->is_resumed() || !files_->origin().checkout.empty()) return;
    const fs::path database = fs::canonical(files_->tree().on_disk(asked_.database));
    if (!fs::exists(database.parent_path() / "CMakeCache.txt")) return;
    for (fs::path at = files_->tree().on_disk(asked_.source); at.has_relative_path();) {
      at = at.parent_path();
      const fs::path script = at / "CMakeLists.txt";
      if (fs::exists(script) && fs::last_write_time(script) > fs::last_write_time(database)) {
        throw input_error(fmt::format("{} is older than {}; run CMake again", asked_.database,
                                      files_->tree().relative(script)));
      }
      if (fs::exists(at / ".git")) return;
    }
  }

  [[nodiscard]] bool is_sought(const fs::path& file) const {
    std::error_code unreadable;
    return files_->tree().relative(file) == asked_.source ||
           files_->tree().relative(fs::weakly_canonical(file, unreadable)) == asked_.source;
  }

  // At least one.
  std::vector<command> commands() {
    std::vector<command> found;
    std::size_t count = 0;
    std::string namesake;
    const auto take = [&](const nlohmann::json& entry) {
      ++count;
      const fs::path name = entry.at("file").get<std::string>();
      if (name.filename() != fs::path(asked_.source).filename()) return true;
      command next = command_in(entry);
      if (is_sought(next.file)) {
        found.push_back(std::move(next));
      } else {
        namesake = next.file;
      }
      return true;
    };
    try {
      std::istringstream bytes(text_of(asked_.database));
      const json_file rest = read_json(bytes, asked_.database, take);
      if (!rest.cut_short.empty()) throw input_error(rest.cut_short);
      if (rest.documents.size() != 1 || rest.documents[0] != nlohmann::json::array())
        throw input_error("it isn't a list of commands");
    } catch (const input_error& error) {
      throw input_error(fmt::format("{}: {}", asked_.database, error.what()));
    } catch (const nlohmann::json::exception&) {
      throw input_error(fmt::format(
          "{}: entry {} needs the texts `directory` and `file`, and `command` or `arguments`",
          asked_.database, count));
    }
    if (found.empty()) throw input_error(lack_of_entry(namesake));
    if (const std::string name = environment_variable(configuration_variable); !name.empty())
      keep_outputs_with('/' + name + '/', found);
    keep_outputs_with(asked_.output, found);
    return found;
  }

  void keep_outputs_with(const std::string& piece, std::vector<command>& found) const {
    std::erase_if(
        found, [&](const command& each) { return each.output.find(piece) == std::string::npos; });
    if (!found.empty()) return;
    throw input_error(fmt::format("{} compiles {} into no output with {} in its path",
                                  asked_.database, asked_.source, json_quote(piece)));
  }

  [[nodiscard]] std::string lack_of_entry(const std::string& namesake) const {
    if (!namesake.empty()) {
      return fmt::format("{} compiles {}, and not {}; configure the build from this checkout",
                         asked_.database, namesake, asked_.source);
    }
    return fmt::format(
        "{} doesn't compile {}; name a source whose options it takes, as in `compile_commands: "
        "{{in: {}, like: SOURCE}}`, or write `compile_commands: false`",
        asked_.database, asked_.source, json_quote(folder()));
  }

  // A path outside both the project and its build is the target's own. Without a repository, the
  // project is the folder that holds both the experiment and the source.
  [[nodiscard]] std::string placed(const command& of, const std::string& written) const {
    const source_tree& tree = files_->tree();
    const fs::path whole = normal_path(of.directory / written);
    const std::string path = tree.relative(whole);
    fs::path top = ".";
    for (const fs::path& part : fs::path(asked_.source)) {
      if (part == "..") top /= part;
    }
    const bool is_of_project = tree.in_repository(of.file) ? tree.in_repository(whole).has_value()
                                                           : is_below(path, normal_path(top));
    return is_of_project || is_below(path, folder()) || is_below(whole, of.directory)
               ? path
               : whole.string();
  }

  std::vector<compiler_option> options_of(const command& of) {
    const auto is_nvcc = [](const std::string& word) {
      return fs::path(word).filename() == "nvcc";
    };
    const auto compiler = std::ranges::find_if(of.words, is_nvcc);
    const auto sets_variable = [](const std::string& word) {
      return word.find('=') != std::string::npos;
    };
    if (compiler == of.words.end() || std::any_of(of.words.begin(), compiler, sets_variable)) {
      throw input_error(
          fmt::format("{} doesn't compile {} with nvcc and its options alone; give its flags in "
                      "`options`, and write "
                      "`compile_commands: false`",
                      asked_.database, asked_.source));
    }
    word_list entries;
    for (const std::string& word : std::span(compiler + 1, of.words.end())) {
      if ((of.directory / word).lexically_normal() == of.file) continue;
      const bool is_for_shell = word.starts_with("-D") || word.starts_with("-X") ||
                                (!entries.empty() && is_bare_text_option(entries.back()));
      entries.push_back(is_for_shell ? word : escaped(word));
    }
    const auto read = [&](const std::string& written) {
      return text_of(files_->tree().relative(of.directory / written));
    };
    std::vector<compiler_option> all;
    for (compiler_option each : sdk::parse_options(entries, read)) {
      if (says_nothing_of_the_code(each)) continue;
      // A header that isn't at its path is sought in the folders.
      const bool is_mere_name =
          each.kind == option_kind::header && !each.value.starts_with('/') &&
          !files_->has_file(files_->tree().relative(of.directory / each.value));
      if (each.names_path() && !is_mere_name) each.value = placed(of, each.value);
      all.push_back(std::move(each));
    }
    return all;
  }

  static bool is_bare_text_option(const std::string& word) {
    return word == "-D" || (word.starts_with("-X") && word.find('=') == std::string::npos);
  }

  static bool is_below(const fs::path& path, const fs::path& folder) {
    const fs::path way = path.lexically_relative(folder);
    return !way.empty() && *way.begin() != "..";
  }

  // A static and a shared library of the same sources differ only in these.
  static bool says_nothing_of_the_code(const compiler_option& option) {
    return option.kind == option_kind::clash || option.kind == option_kind::options_file ||
           option.tool == sdk::option_tool::linker || option.name == "-fPIC" ||
           (option.kind == option_kind::macro && option.value.ends_with("_EXPORTS"));
  }

  static std::vector<compiler_option> without_own(std::vector<compiler_option> all,
                                                  const sdk::stage_definition& stage) {
    std::set<std::string> own(stage.defines.begin(), stage.defines.end());
    const auto subject_of = [](const compiler_option& each) {
      return each.kind == option_kind::macro ? macro_name(each) : each.name;
    };
    for (const compiler_option& each :
         sdk::parse_options(stage.options, [](const std::string&) { return ""; })) {
      const bool adds_up =
          each.names_path() || each.name.starts_with("-X") || each.name.starts_with("-diag-");
      if (!adds_up) own.insert(subject_of(each));
    }
    std::erase_if(all, [&](const compiler_option& each) { return own.contains(subject_of(each)); });
    return all;
  }

  static std::string entry_for(const compiler_option& option) {
    const bool is_of_host = option.tool == sdk::option_tool::host_compiler;
    if (option.kind == option_kind::macro && !is_of_host) return option.name + option.value;
    std::string start = (is_of_host ? "-Xcompiler=" : "") + option.name;
    if (option.value.empty()) return start;
    return start + (is_of_host ? ',' : '=') +
           (option.names_path() ? '"' + escaped(option.value) + '"' : option.value);
  }

  request asked_;
  kernel_files* files_;
  real_build made_;
};

}  // namespace

bool names_real_build(const yaml::fields& entry) {
  const yaml::node* key = entry.find("compile_commands");
  if (key == nullptr) return false;
  if (key->type == yaml::kind::scalar) return fold(key->text) != "false";
  return std::ranges::any_of(key->entries,
                             [](const yaml::entry& each) { return fold(each.key->text) == "in"; });
}

real_build read_real_build(const yaml::fields& entry, bool file_names_build,
                           const sdk::stage_definition& stage, kernel_files& files) {
  const yaml::node* key = entry.find("compile_commands");
  if (key == nullptr && file_names_build) return {};
  const std::optional<request> asked = request_in(key, stage.source, files);
  if (!asked) return {};
  const yaml::node& place = key != nullptr ? *key : entry.at("source");
  try {
    return place.locate([&] { return database_reader(*asked, files).read(stage); });
  } catch (const std::invalid_argument& error) {
    place.fail(fmt::format("in the command of {} for {}: {}", asked->database, asked->source,
                           error.what()));
  }
}

}  // namespace gpusweep
