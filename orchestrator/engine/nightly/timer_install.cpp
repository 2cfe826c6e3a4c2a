#include "engine/nightly/timer_install.hpp"

#include "base/error.hpp"
#include "base/system/files.hpp"
#include "base/system/host.hpp"
#include "base/system/program.hpp"
#include "base/text.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds program_limit(60);

fs::path unit_file(const daily_job& job, const std::string& suffix) {
  fs::path configuration = environment_variable("XDG_CONFIG_HOME");
  if (!configuration.is_absolute())
    configuration = fs::path(environment_variable("HOME")) / ".config";
  return configuration / "systemd/user" / (job.name + suffix);
}

void systemctl(std::vector<std::string> command) {
  command.insert(command.begin(), {"systemctl", "--user"});
  if (const std::string failure = run_program(command, program_limit).failure; !failure.empty()) {
    throw environment_error(join(command, " ") + " " + failure +
                            ". Without a systemd of your own, use --cron");
  }
}

// A crontab that can't be read must not be taken for an empty one, and so be replaced.
std::string read_crontab() {
  const program_result listed =
      run_program({"crontab", "-l"}, program_limit, "", {{"LC_ALL", "C"}});
  if (listed.failure.empty()) return listed.output;
  if (listed.failure.find("no crontab for") != std::string::npos) return "";
  throw environment_error("crontab -l " + listed.failure);
}

void write_crontab(const std::string& text) {
  const std::string failure = run_program({"crontab", "-"}, program_limit, text).failure;
  if (!failure.empty()) throw environment_error("crontab " + failure);
}

}  // namespace

fs::path install_units(const daily_job& job) {
  const std::string service = service_unit(job);
  systemctl({"daemon-reload"});  // finds a missing systemd before any file is written
  write_whole(unit_file(job, ".service"), service);
  write_whole(unit_file(job, ".timer"), timer_unit(job));
  systemctl({"daemon-reload"});
  systemctl({"enable", "--now", job.name + ".timer"});
  return unit_file(job, ".timer");
}

void install_cron_line(const daily_job& job) {
  write_crontab(without_job(read_crontab(), job) + cron_line(job));
}

bool remove_units(const daily_job& job) {
  if (!fs::exists(unit_file(job, ".timer"))) return false;
  systemctl({"disable", "--now", job.name + ".timer"});
  fs::remove(unit_file(job, ".timer"));
  fs::remove(unit_file(job, ".service"));
  systemctl({"daemon-reload"});
  return true;
}

bool remove_cron_line(const daily_job& job) {
  const std::string before = read_crontab();
  const std::string after = without_job(before, job);
  if (after.size() >= before.size()) return false;
  write_crontab(after);
  return true;
}

}  // namespace gpusweep
