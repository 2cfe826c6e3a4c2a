#include "targets/deployment.hpp"

#include <fmt/format.h>

#include "base/system/files.hpp"
#include "model/secrets/secrets.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr std::string_view started = "gpusweep-deploying";
constexpr std::string_view for_the_user = "gpusweep: ";

// A TK1 compiles for many minutes, and may first wait for a measurement or in a queue.
constexpr auto longest_silence = 24h;

// Each backend has its own, so that a board's GPU target and CPU target can share a `directory`.
fs::path home_of(const target& where) {
  return fs::path(where.directory) / name_of(where.runs_on);
}

std::string archive_of(const bundle& sources) {
  const scratch_directory scratch;
  sources.write_to(scratch.path("sources"));
  const program_result packed =
      run_program({"tar", "-cf", "-", "-C", scratch.path("sources"), "."}, 60s);
  if (!packed.failure.empty()) throw environment_error("tar " + packed.failure);
  return packed.output;
}

}  // namespace

installation installation_for(const target& where, const fs::path& library,
                              const std::vector<manifest_ptr>& plugins) {
  if (where.directory.empty()) return {library, false, {}, {}, {}};
  const bundle sources(library, plugins, where.runs_on);
  return {home_of(where) / "lib", true, sources.stamps(), {}, {}};
}

void deploy(const target& where, const bundle& sources, const notifier& notify) {
  for (const std::string& name : sources.left_out()) {
    notify(
        fmt::format("the plugin {} has no sources beside its plugin.yaml, and is left out", name));
  }
  const std::string script =
      fmt::format(R"(exec 2>&1; echo; echo {}; t=$(mktemp -d) && trap 'rm -rf "$t"' EXIT && )"
                  R"(tar -xmof - -C "$t" && sh "$t/core/build/install.sh" "$1")",
                  started);
  const std::string archive = archive_of(sources);
  target_process shell(where, script, {home_of(where)});
  shell->write(archive);
  shell->close_input();

  std::optional<std::string> log;  // from the script's start, after any login banner
  for (;;) {
    const auto next = shell->read_line(after(longest_silence));
    if (next.status != child_process::read_status::line) break;
    if (next.line == started) {
      log.emplace();
    } else if (log && next.line.starts_with(for_the_user)) {
      notify(next.line.substr(for_the_user.size()));
    } else if (log) {
      log->append("\n  ").append(masked_output(next.line));
    }
  }
  if (!log) throw environment_error("can't be reached: " + shell.describe_end());
  if (const auto ending = shell->wait(after(10s)); ending && ending->succeeded()) return;
  throw build_error("the deployment failed:" + (log->empty() ? " " + shell.describe_end() : *log));
}

}  // namespace gpusweep
