#include "experiment/subjects/program/command_section.hpp"

#include <fmt/format.h>

#include "base/uuid.hpp"
#include "experiment/subjects/program/build_variables.hpp"
#include "experiment/subjects/program/program_files.hpp"
#include "experiment/subjects/program/program_names.hpp"
#include "model/secrets/secrets.hpp"
#include "program_spec/program_job.hpp"
#include "protocol/secrets.hpp"

namespace gpusweep {
namespace {

yaml::fields command_fields(const yaml::node& section) {
  return {section,
          "command",
          {"files", "build", "run", "env", "parameters", "metrics", "results", "trace"}};
}

std::set<std::string> names_in(const own_program::command& command) {
  std::set<std::string> all;
  for (const text_template& each : command.arguments)
    all.insert(each.names().begin(), each.names().end());
  for (const auto& [name, value] : command.variables)
    all.insert(value.names().begin(), value.names().end());
  return all;
}

std::set<std::string> names_in(const own_program& program) {
  std::set<std::string> all = names_in(program.run);
  all.merge(names_in(program.build));
  if (program.results) all.insert(program.results->names().begin(), program.results->names().end());
  return all;
}

text_template read_template(const yaml::node& source, std::string_view what, const manifest& plugin,
                            bool may_quote = true) {
  if (source.type == yaml::kind::mapping)
    source.fail("YAML reads braces as a mapping; put the text in quotes, as in \"{batch}\"");
  if (source.type == yaml::kind::null)
    source.fail(
        fmt::format("{} has no value; put it in quotes, if it is the text null or ~", what));
  if (source.scalar(what).find('\0') != std::string::npos)
    source.fail("a program can't be given a NUL character");
  text_template made(source.text);
  const std::vector<std::string> known = transformed(plugin.parameters, &parameter::name);
  for (const std::string& name : made.names()) {
    if (std::ranges::count(known, name) > 0) continue;
    if (!may_quote || masked(source.text) != source.text) {
      source.fail(
          fmt::format("{} has a word in braces that is none of `parameters` (the text "
                      "itself is written with double braces)",
                      what));
    }
    source.fail(
        fmt::format("{{{0}}} is none of `parameters`{1} (the text itself is written {{{{{0}}}}})",
                    name, known.empty() ? "" : suggest(name, known)));
  }
  return made;
}

std::vector<text_template> read_arguments(const yaml::node& list, const manifest& plugin) {
  if (list.text.find_first_of(" \t\n") != std::string::npos) {
    list.fail(
        "a command is a list of arguments, as in [./app, --size, \"{n}\"], and never a shell line; "
        "for a shell, write [sh, -c, \"...\"]");
  }
  if (list.type == yaml::kind::list && list.items.empty()) list.fail("the command is empty");
  return transformed(list.as_list(), [&](const yaml::node* each) {
    return read_template(*each, "an argument", plugin);
  });
}

void add_variable(const yaml::entry& source, const manifest& plugin, own_program& program) {
  const std::string& name = source.key->text;
  if (!is_plain(name, "_")) source.key->fail(json_quote(name) + " is no name of a variable");
  const std::string& text = source.value->text;
  const bool is_one_name = text.rfind('{') == 0 && text.find('}') + 1 == text.size();
  const text_template value =
      read_template(*source.value, name, plugin, is_one_name && !protocol::is_secret_name(name));
  if (value.names().empty()) learn_variable(name, source.value->text);
  program.run.variables.emplace_back(name, value);
}

// A build serves all cells that agree in what it is given, so it gets no other value than it needs.
void pass_variables_to_build(own_program& program) {
  if (program.build.arguments.empty()) return;
  std::set<std::string> built = names_in(program.build);
  for (const auto& [name, value] : program.run.variables) {
    if (!value.names().empty() && build_may_read(program, name, value))
      built.insert(value.names().begin(), value.names().end());
  }
  const auto is_built = [&](const std::string& name) { return built.contains(name); };
  for (const auto& each : program.run.variables) {
    if (std::ranges::all_of(each.second.names(), is_built)) program.build.variables.push_back(each);
  }
}

// The arguments that may be paths, also as in --input=PATH.
std::vector<std::string> paths_named_by(const own_program& program) {
  std::vector<std::string> paths;
  for (const own_program::command* command : {&program.build, &program.run}) {
    for (const text_template& each : command->arguments) {
      if (!each.names().empty()) continue;
      const std::string text = each.plain_text();
      paths.push_back(text.substr(text.starts_with('-') ? text.find('=') + 1 : 0));
    }
  }
  return paths;
}

// Each execution is a process, and may take minutes. A program that reports figures of its own
// repeats its work itself, so it is started once in a round.
measure_settings defaults_for(const own_program& program) {
  measure_settings made;
  made.sampling.min_samples = 1;
  made.sampling.budget =
      std::chrono::milliseconds(program.metrics.empty() && !program.results ? 100 : 0);
  return made;
}

// Each cell must have a value for every {name}, and its `results` must lie in the private copy.
void check_command_cells(const yaml::node& section, const manifest& plugin,
                         const own_program& program, std::span<const cell> cells) {
  const yaml::fields fields = command_fields(section);
  for (const std::string& name : names_in(program)) {
    const parameter& spec = plugin.parameter_named(name);
    for (const cell& each : cells) {
      const setting* value = each.find(name);
      // A value from the matrix is another object than the default, even if it reads the same.
      if (value != nullptr && (value != spec.default_value.get() || !spec.is_unset(*value)))
        continue;
      section.fail(fmt::format(
          "{0} has no value in the cell {1}; set it in the matrix, or give it a default, as in "
          "`parameters: {{{0}: 1}}`",
          name, each.key));
    }
  }
  for (const cell& each : program.results ? cells : std::span<const cell>()) {
    if (const std::string path = program.results->filled(each); !sdk::stays_inside(path)) {
      fields.at("results").fail(json_quote(path) +
                                " is not below the directory in which the program starts");
    }
  }
}

void add_command_names(const yaml::fields& file, manifest& plugin) {
  const yaml::fields fields = command_fields(file.at("command"));
  std::vector<std::string> warnings;
  add_program_parameters(fields, plugin);
  add_program_metrics(fields, file.find("tune"), plugin, warnings);
}

std::optional<subject_section> read_command(const yaml::fields& file, const manifest& plugin,
                                            const subject_files& files) {
  if (!plugin.takes_program && file.find("command") == nullptr) return std::nullopt;
  const yaml::node& section = file.at("command");
  if (!plugin.takes_program)
    section.fail(
        fmt::format("the plugin {} starts no program; add `plugin: command`", plugin.name));
  const yaml::fields fields = command_fields(section);
  subject_section made;
  manifest extended = plugin;
  own_program program;
  add_program_parameters(fields, extended);
  program.metrics = add_program_metrics(fields, file.find("tune"), extended, made.warnings);
  program.run.arguments = read_arguments(fields.at("run"), extended);
  if (!fields.list("build").empty())
    program.build.arguments = read_arguments(fields.at("build"), extended);
  for (const yaml::entry& each : fields.mapping("env")) add_variable(each, extended, program);
  if (const yaml::node* results = fields.find("results"))
    program.results = read_template(*results, "results", extended);

  const std::set<std::string> used = names_in(program);
  for (const parameter& spec : std::span(extended.parameters).subspan(plugin.parameters.size())) {
    if (used.contains(spec.name)) continue;
    made.warnings.push_back(
        fmt::format("{0}: {1} never reaches the program; write {{{1}}} in `build`, `run` or `env`",
                    fields.at("parameters").where(), spec.name));
  }
  program.carried =
      read_program_files(fields.list("files"), {paths_named_by(program), text_of(program.build)},
                         files.stored, made.warnings);
  pass_variables_to_build(program);
  program.identity = section.where();
  for (const kernel_file& each : program.carried.files) program.identity += each.digest;
  program.identity = uuid_of(program.identity);
  made.defaults = defaults_for(program);
  made.files = program.carried.files;
  made.needs_matrix = false;
  const auto subject = std::make_shared<const own_program>(std::move(program));
  extended.subject = subject;
  made.plugin = std::make_shared<const manifest>(std::move(extended));
  made.check_cells = [section, subject, own = made.plugin](std::span<const cell> cells) {
    check_command_cells(section, *own, *subject, cells);
  };
  return made;
}

}  // namespace

manifest_ptr program_in_place(const manifest& plugin, const std::vector<std::string>& words,
                              const std::filesystem::path& directory) {
  own_program program;
  program.run.arguments = transformed(words, text_template::verbatim);
  program.own_directory = directory;
  manifest made = plugin;
  made.subject = std::make_shared<const own_program>(std::move(program));
  return std::make_shared<const manifest>(std::move(made));
}

subject_kind program_kind() {
  return {"command", read_command, add_command_names};
}

}  // namespace gpusweep
