#include <fmt/format.h>
#include <unistd.h>
#include <CLI/CLI.hpp>
#include <iostream>

#include "base/git/git_command.hpp"
#include "base/system/descriptor_buffer.hpp"
#include "base/system/interrupt.hpp"
#include "cli/commands/completion.hpp"
#include "cli/source_commit.hpp"
#include "version.hpp"

namespace gpusweep {
namespace {

const std::vector<option>& common_options() {
  static const std::vector<option> all{
      {"--db", arity::one, "FILE",
       "The database (else GPUSWEEP_DB, else gpusweep.yaml's, else ./gpusweep.db)"},
      {"--format", arity::one, "FORMAT", "table, markdown, csv or json"}};
  return all;
}

std::vector<command> all_commands() {
  return {init_command(),
          plan_command(),
          run_command(),
          tune_command(),
          runs_command(),
          show_command(),
          diff_command(),
          bisect_command(),
          compare_command(),
          history_command(),
          findings_command(),
          accept_command(),
          explain_command(),
          diagnose_command(),
          capture_command(),
          timeline_command(),
          launch_command(),
          report_command(),
          sql_command(),
          import_command(),
          export_command(),
          prune_command(),
          remove_command(),
          nightly_command(),
          schedule_command(),
          targets_command(),
          deploy_command(),
          plugins_command(),
          completion_command(all_commands, common_options())};
}

void declare(CLI::App& app, const option& spec, arguments& into) {
  std::vector<std::string>& values = into.slot(split(spec.names, ',').back());
  if (spec.takes == arity::rest) {
    const auto refuse = [](const CLI::results_t& given) -> bool { throw CLI::ExtrasError(given); };
    app.add_option(spec.names, refuse, spec.help)->type_name("...");
    return;
  }
  if (spec.takes == arity::flag) {
    app.add_flag_callback(spec.names, [&values] { values.emplace_back(); }, spec.help);
    return;
  }
  CLI::Option* added = app.add_option(
      spec.names,
      [&values](const CLI::results_t& given) {
        values.insert(values.end(), given.begin(), given.end());
        return true;
      },
      spec.help);
  added->type_name(spec.value_name);
  if (spec.takes == arity::required) added->required();
  if (spec.takes == arity::two) added->expected(2);
  if (spec.takes == arity::many) added->take_all();
  if (spec.takes == arity::many && !spec.names.starts_with('-'))
    added->expected(1, CLI::detail::expected_max_vector_size)->allow_extra_args();
}

// CLI11 would give those words to the first positional argument. Gives how many are left for it.
int take_rest(const std::vector<command>& commands, int argc, char** argv, arguments& into) {
  const std::span<char*> words(argv, static_cast<std::size_t>(argc));
  const auto dashes = std::ranges::find(words, std::string_view("--"));
  const auto name = std::ranges::find_first_of(
      std::span(words.begin(), dashes).subspan(1), commands, {},
      [](auto* word) { return std::string(word); }, &command::name);
  if (dashes == words.end() || std::to_address(name) == std::to_address(dashes)) return argc;
  const std::vector<option>& options = std::ranges::find(commands, *name, &command::name)->options;
  const auto rest = std::ranges::find(options, arity::rest, &option::takes);
  if (rest == options.end()) return argc;
  into.slot(rest->names).assign(dashes + 1, words.end());
  return static_cast<int>(dashes - words.begin());
}

exit_status usage_error(const CLI::App& app, const CLI::ParseError& error,
                        const std::vector<command>& commands) {
  if (error.get_exit_code() == 0) {
    app.exit(error);  // prints the help or the version
    return exit_status::ok;
  }
  const auto chosen = app.get_subcommands();
  const auto unknown = app.remaining();
  if (chosen.empty() && !unknown.empty() && !unknown.front().starts_with('-')) {
    throw input_error("unknown command " + json_quote(unknown.front()) +
                      suggest(unknown.front(), transformed(commands, &command::name)));
  }
  throw input_error(fmt::format("{}; see `gpusweep {}--help`", error.what(),
                                chosen.empty() ? "" : chosen.front()->get_name() + " "));
}

exit_status dispatch(int argc, char** argv) {
  CLI::App app("Runs a YAML matrix of CUDA experiments, and keeps every run in SQLite.",
               "gpusweep");
  app.set_version_flag("--version",
                       fmt::format("gpusweep {} (commit {})", GPUSWEEP_VERSION, source_commit()));
  app.require_subcommand(1);
  app.footer(
      "Example:\n  gpusweep init my-experiments && cd my-experiments && gpusweep run\n\n"
      "Exit status: 0 fine, 1 a finding, 2 bad input, 3 the environment, 130 interrupted.");
  arguments given;
  for (const option& spec : common_options()) declare(app, spec, given);

  const std::vector<command> commands = all_commands();
  for (const command& each : commands) {
    CLI::App* parser = app.add_subcommand(each.name, each.summary);
    parser->footer("Example:\n  gpusweep " + join(each.examples, "\n  gpusweep "));
    for (const option& spec : each.options) declare(*parser, spec, given);
    for (const option& spec : common_options()) declare(*parser, spec, given);
  }
  try {
    app.parse(take_rest(commands, argc, argv, given), argv);
  } catch (const CLI::ParseError& error) {
    return usage_error(app, error, commands);
  }

  if (given.has("--db") && given.one("--db").empty()) throw input_error("--db is empty");
  static_cast<void>(given.style());  // refuses an unknown format before any work is done
  workspace here(given.one("--db"));
  const std::string& chosen = app.get_subcommands().front()->get_name();
  return std::ranges::find(commands, chosen, &command::name)->run(here, given);
}

// A reader that has left wants no more, which is no fault of a job that is done.
void finish_output(const descriptor_buffer& output) {
  std::cout.flush();
  if (output.error() == 0 || output.error() == EPIPE) return;
  throw environment_error("can't write to standard output: " +
                          std::generic_category().message(output.error()));
}

int fail(const std::exception& error, exit_status status) {
  inform(std::string("gpusweep: ") + error.what());
  return static_cast<int>(status);
}

}  // namespace
}  // namespace gpusweep

int main(int argc, char** argv) {
  using namespace gpusweep;
  forget_git_location();
  exit_on_interrupt();
  std::ios::sync_with_stdio(false);
  try {
    // It is never destroyed, since the standard library flushes it as the program ends.
    static auto* const output = new descriptor_buffer(STDOUT_FILENO);
    std::cout.rdbuf(output);
    const exit_status status = dispatch(argc, argv);
    finish_output(*output);
    return static_cast<int>(status);
  } catch (const interrupted_error& error) {
    return fail(error, exit_status::interrupted);
  } catch (const input_error& error) {
    return fail(error, exit_status::bad_input);
  } catch (const std::exception& error) {
    return fail(error, exit_status::environment);
  }
}
