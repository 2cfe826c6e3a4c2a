#include "targets/transport.hpp"

#include <fmt/format.h>

#include "base/uuid.hpp"
#include "model/secrets/secrets.hpp"

namespace gpusweep {
namespace {

using namespace std::chrono_literals;
using words = std::vector<std::string>;

// Every user can read a command line, so the target's variables go ahead of the script's own input,
// a line for each and then an empty one. A shell's `read` takes no byte beyond its line.
constexpr const char* read_variables =
    R"(while IFS= read -r gpusweep_line && [ -n "$gpusweep_line" ]; do export "$gpusweep_line"; done; )";

// ssh hands its command to the remote shell as one string. Host key checking stays as the user has
// it; in batch mode an unknown key is refused rather than asked about.
words over_ssh(const target& where, words command) {
  if (where.ssh.empty()) return command;
  return {"ssh",
          "-T",
          "-x",
          "-oBatchMode=yes",
          "-oConnectTimeout=20",
          "-oServerAliveInterval=15",
          "-oServerAliveCountMax=4",
          "-oClearAllForwardings=yes",
          "-oRemoteCommand=none",
          "--",
          where.ssh,
          "exec " + join(transformed(command, shell_quote), " ")};
}

words command_for(const target& where, const std::string& script, const words& arguments,
                  const std::string& job_name) {
  words command;
  if (where.slurm) {
    command = {"srun", "--nodes=1", "--ntasks=1", "--job-name=" + job_name};
    for (const auto& [name, value] : where.slurm->options) {
      command.push_back(fmt::format("--{}{}{}", name, value.empty() ? "" : "=", value));
    }
  }
  const std::string first = where.env.empty() ? "" : read_variables;
  command.insert(command.end(), {"/bin/sh", "-c", first + script, "gpusweep"});
  command.insert(command.end(), arguments.begin(), arguments.end());
  return over_ssh(where, std::move(command));
}

// A jump host's ssh doesn't inherit batch mode. It has no terminal, and this denies it a window.
std::map<std::string, std::string> no_prompts() {
  return {{"SSH_ASKPASS_REQUIRE", "never"}};
}

std::string advice_on(const std::string& errors, const target& where) {
  const auto says = [&](std::string_view part) { return errors.find(part) != std::string::npos; };
  if (says("IDENTIFICATION HAS CHANGED")) {
    return fmt::format(". Its host key has changed; `ssh {}` says what to do", where.ssh);
  }
  if (says("Host key verification failed")) {
    return fmt::format(". Run `ssh {}` once, to check and accept its key", where.ssh);
  }
  if (says("Permission denied (")) {
    return fmt::format(". gpusweep never asks for a password; run `ssh-copy-id {}`", where.ssh);
  }
  return "";
}

}  // namespace

std::string shell_quote(std::string_view word) {
  if (is_plain(word, "/._-")) return std::string(word);
  return "'" + replace_all(std::string(word), "'", R"('\'')") + "'";
}

target_process::target_process(const target& where, const std::string& script,
                               const words& arguments)
    : target_(&where),
      job_name_("gpusweep-" + random_uuid().substr(0, 13)),
      process_(command_for(where, script, arguments, job_name_), no_prompts()) {
  for (const auto& [name, value] : where.env) process_.write(fmt::format("{}={}\n", name, value));
  if (!where.env.empty()) process_.write("\n");
}

target_process::~target_process() {
  if (!target_->slurm) return;
  try {
    if (process_.wait(after(0s))) return;
    // srun withdraws its job when it is asked to end. Behind ssh it can't be asked.
    process_.terminate();
    process_.wait(after(5s));
    child_process(over_ssh(*target_, {"scancel", "--name=" + job_name_}), no_prompts())
        .wait(after(20s));
  } catch (...) {  // NOLINT(bugprone-empty-catch): a job that starts unattended ends at once
  }
}

std::string target_process::describe_end() {
  const auto ending = process_.wait(after(10s));
  const std::string errors = masked_output(process_.take_errors());
  const std::string_view carrier = target_->slurm ? "srun" : "the agent";
  return with_last_words(fmt::format("{} {}", target_->ssh.empty() ? carrier : "ssh",
                                     ending ? ending->text() : "closed its output"),
                         errors, target_->slurm ? 3 : 1) +
         advice_on(errors, *target_);
}

}  // namespace gpusweep
