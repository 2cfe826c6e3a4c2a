#include "experiment/target_section.hpp"

#include <fmt/format.h>
#include <sched.h>

#include "base/system/host.hpp"
#include "model/secrets/secrets.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

// An argument can't hold a NUL, and a remote csh can't quote a newline.
const std::string& one_line(const yaml::node& value, std::string_view what) {
  const std::string& text = value.scalar(what);
  if (text.find_first_of(std::string_view("\n\0", 2)) != std::string::npos) {
    value.fail(fmt::format("{} must be one line", what));
  }
  return text;
}

// ssh pastes a destination into the user's ProxyCommand unquoted, so only what a name needs passes.
std::string read_destination(const yaml::node& value) {
  const std::string& text = value.scalar("ssh");
  if (text.starts_with('-') || text.find("@-") != std::string::npos ||
      !is_plain(text, "@._-:/[]%+")) {
    value.fail(json_quote(text) +
               " is no ssh destination; write user@host, ssh://user@host:port or a Host of "
               "~/.ssh/config, which is where options belong");
  }
  return text;
}

slurm_settings read_slurm(const yaml::node& source) {
  slurm_settings read;
  if (source.type == yaml::kind::null) return read;
  const std::vector<std::string> options{
      "partition", "gres",    "gpus", "account",       "qos", "constraint", "reservation",
      "nodelist",  "exclude", "time", "cpus_per_task", "mem", "comment"};
  std::vector<std::string> keys{"jobs", "exclusive"};
  keys.insert(keys.end(), options.begin(), options.end());
  const yaml::fields fields(source, "slurm", keys);
  for (const std::string& key : options) {
    const yaml::node* value = fields.find(key);
    if (value == nullptr) continue;
    if (one_line(*value, key).empty()) value->fail(key + " is empty");
    read.options[replace_all(key, "_", "-")] = value->text;
  }
  if (fields.flag("exclusive")) read.options["exclusive"] = "";
  if (const auto* jobs = fields.find("jobs")) read.jobs = jobs->integer("jobs", 1, 64);
  return read;
}

// Over ssh it stays relative to the home directory, where a connection starts.
std::string read_directory(const yaml::node& value, const target& of, const fs::path& home) {
  std::string text = one_line(value, "directory");
  const bool in_home = text.starts_with("~/");
  if (in_home) text.erase(0, text.find_first_not_of('/', 1));
  if (text.empty()) value.fail("directory is empty");
  if (!of.ssh.empty()) return (fs::path(".") / text).string();
  return ((in_home ? fs::path(environment_variable("HOME")) : home) / text)
      .lexically_normal()
      .string();
}

}  // namespace

target read_target(const yaml::node& source, target read, const fs::path& home) {
  const yaml::fields fields(source, "a target",
                            {"gpu", "cpus", "env", "backend", "ssh", "slurm", "directory", "before",
                             "after", "power_mode"});
  if (const auto* gpu = fields.find("gpu")) read.gpu = gpu->integer("gpu", 0, 1023);
  for (const yaml::node* core : fields.list("cpus"))
    read.cpus.push_back(core->integer("a core", 0, CPU_SETSIZE - 1));
  for (const auto& [key, value] : fields.mapping("env")) {
    if (!is_plain(key->scalar("a variable's name"), "_") || is_digits(key->text.substr(0, 1)))
      key->fail(
          "a variable's name has only letters, digits and underscores, and starts with no digit");
    read.env[key->text] = one_line(*value, key->text);
    learn_variable(key->text, value->text);
  }
  const auto backend_named = [](const auto& text) { return parse_named<backend>(text, "backend"); };
  read.runs_on = fields.parsed("backend", backend_named).value_or(read.runs_on);
  if (const auto* slurm = fields.find("slurm")) read.slurm = read_slurm(*slurm);
  if (const auto* ssh = fields.find("ssh")) {
    read.ssh = read_destination(*ssh);
    // By host, since boards of different kinds may share one home directory.
    read.directory = "./.gpusweep/" + replace_all(read.ssh_host(), "/", "");
  } else {
    read.working_directory = fs::absolute(home / "").string();
  }
  if (const auto* directory = fields.find("directory"))
    read.directory = read_directory(*directory, read, home);
  read.power_mode = fields.text_or("power_mode", "");
  // nvpmodel's own file writes mode 2 as 0002.
  while (is_digits(read.power_mode) && read.power_mode.size() > 1 && read.power_mode[0] == '0')
    read.power_mode.erase(0, 1);
  read.before = fields.text_or("before", "");
  read.after = fields.text_or("after", "");
  return read;
}

}  // namespace gpusweep
