#include <fmt/format.h>
#include <iostream>

#include "base/uuid.hpp"
#include "cli/command.hpp"
#include "engine/nightly/timer_environment.hpp"
#include "engine/nightly/timer_install.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

daily_job nightly_of(workspace& here) {
  const project& settings = here.settings();
  if (settings.directory.empty()) {
    throw input_error(
        "there is no gpusweep.yaml here or above to say what to run; `gpusweep init` writes one");
  }
  const fs::path database = fs::absolute(here.database_path()).lexically_normal();
  daily_job job;
  // By its directory, so that several projects have a job each.
  job.name = "gpusweep-nightly-" + uuid_of(settings.directory.string()).substr(0, 8);
  job.command = {fs::read_symlink("/proc/self/exe"), "nightly", "--directory", settings.directory};
  if (database != settings.database) job.command.insert(job.command.end(), {"--db", database});
  job.log = database.string() + ".nightly.log";
  return job;
}

void install(const daily_job& job, bool cron) {
  if (cron) {
    install_cron_line(job);
    inform("added to your crontab; its output goes to " + job.log.string());
    return;
  }
  inform("installed " + install_units(job).string());
  inform("so that it runs while you are logged out: loginctl enable-linger");
}

exit_status schedule_nightly(workspace& here, const arguments& given) {
  const bool cron = given.has("--cron");
  if (given.has("--at") == given.has("--remove") ||
      (given.has("--install") && given.has("--remove"))) {
    throw input_error("schedule takes either --at HH:MM, with or without --install, or --remove");
  }
  daily_job job = nightly_of(here);
  if (given.has("--remove")) {
    const bool removed = cron ? remove_cron_line(job) : remove_units(job);
    inform(fmt::format("{} this project's {}", removed ? "removed" : "found nothing to remove of",
                       cron ? "cron line" : "timer"));
    return exit_status::ok;
  }
  set_time(job, given.one("--at"));
  if (const auto left_out = pass_on_environment(job); !left_out.empty()) {
    inform(fmt::format(
        "the job won't get {}, as an unknown variable may hold a secret; a target's `env` can set "
        "what a measurement needs",
        join(left_out, ", ")));
  }
  if (given.has("--install")) {
    install(job, cron);
  } else if (cron) {
    std::cout << cron_line(job);
  } else {
    std::cout << fmt::format("# {0}.service\n{1}\n# {0}.timer\n{2}", job.name, service_unit(job),
                             timer_unit(job));
  }
  return exit_status::ok;
}

}  // namespace

command schedule_command() {
  return {"schedule",
          "Print or install a systemd timer or a cron line for `nightly`",
          {"schedule --at 02:30 --install", "schedule --at 02:30 --cron"},
          {{"--at", arity::one, "HH:MM", "In this machine's time zone"},
           {"--cron", arity::flag, "", "A cron line, not a systemd timer"},
           {"--install", arity::flag, "", "Install it for this user, instead of printing it"},
           {"--remove", arity::flag, "", "Remove what was installed"}},
          schedule_nightly};
}

}  // namespace gpusweep
