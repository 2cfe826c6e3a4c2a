#include "cli/commands/completion.hpp"

#include <fmt/format.h>
#include <iostream>

#include "cli/experiment_options.hpp"

namespace gpusweep {
namespace {

std::string formats() {
  return join(all_names<format>(), " ");
}

bool takes_studies(const command& which) {
  return std::ranges::count(which.options, path_option().names, &option::names) > 0;
}

std::string for_bash(const std::vector<command>& commands) {
  std::vector<std::string> names;
  std::string cases;
  for (const command& each : commands) {
    names.push_back(each.name);
    std::string options = "--help";
    for (const option& one : each.options) {
      if (one.names.starts_with('-')) options += " " + replace_all(one.names, ",", " ");
    }
    cases += fmt::format("      {}) options='{}' words='{}'; break ;;\n", each.name, options,
                         takes_studies(each) ? join(study_names(), " ") : "");
  }
  return fmt::format(R"(_gpusweep() {{
  local word current=${{COMP_WORDS[COMP_CWORD]}} options='--help --version' words='{}'
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case $word in
{}    esac
  done
  [[ $current == -* ]] && words=$options
  case ${{COMP_WORDS[COMP_CWORD-1]}} in
    --format) words='{}' ;;
    --db | -o | --output) words= ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -o plusdirs -F _gpusweep gpusweep
)",
                     join(names, " "), cases, formats());
}

// In single quotes, with a backslash before what zsh would take as the end of a description.
std::string zsh_text(std::string text) {
  for (const char* special : {":", "[", "]"})
    text = replace_all(text, special, fmt::format("\\{}", special));
  return replace_all(text, "'", R"('\'')");
}

std::string zsh_arguments(const command& which) {
  std::string all;
  for (const option& one : which.options) {
    if (!one.names.starts_with('-')) continue;
    const std::string values = one.names == "--format" ? fmt::format("({})", formats()) : "_files";
    for (const std::string& name : split(one.names, ',')) {
      all += fmt::format(
          " '{}{}[{}]{}'", one.takes == arity::many ? "*" : "", name, zsh_text(one.help),
          one.takes == arity::flag ? "" : fmt::format(":{}:{}", zsh_text(one.value_name), values));
    }
  }
  return all + (takes_studies(which) ? fmt::format(" '*:experiment:{{_files; compadd {}}}'",
                                                   join(study_names(), " "))
                                     : " '*:file:_files'");
}

std::string for_zsh(const std::vector<command>& commands) {
  std::string names;
  std::string cases;
  for (const command& each : commands) {
    names += fmt::format("  '{}:{}'\n", each.name, zsh_text(each.summary));
    cases += fmt::format("  {}) _arguments{} ;;\n", each.name, zsh_arguments(each));
  }
  return fmt::format(R"(#compdef gpusweep
local -a actions=(
{})
if (( CURRENT == 2 )); then
  _describe command actions
  return
fi
shift words
(( CURRENT-- ))
case $words[1] in
{}esac
)",
                     names, cases);
}

}  // namespace

command completion_command(std::vector<command> (*list)(), std::vector<option> common) {
  return {
      "completion",
      "Print the script that completes these commands in a shell",
      {"completion bash >~/.local/share/bash-completion/completions/gpusweep"},
      {{"SHELL", arity::required, "", "bash or zsh"}},
      [list, common = std::move(common)](workspace& /*here*/, const arguments& given) {
        const std::string shell = given.one("SHELL");
        if (shell != "bash" && shell != "zsh")
          throw input_error("there is completion for bash and zsh, not for " + json_quote(shell));
        std::vector<command> commands = list();
        for (command& each : commands)
          each.options.insert(each.options.end(), common.begin(), common.end());
        std::cout << (shell == "bash" ? for_bash(commands) : for_zsh(commands));
        return exit_status::ok;
      }};
}

}  // namespace gpusweep
