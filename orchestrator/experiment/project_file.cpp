#include "experiment/project_file.hpp"

#include <fmt/format.h>
#include <sched.h>

#include "experiment/yaml_parser.hpp"
#include "model/host.hpp"
#include "model/text.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

target built_in_target(const std::string& name) {
  target made;
  made.name = stored_target_name(name);
  made.runs_on = name == "cpu" ? backend::cpu : backend::cuda;
  return made;
}

void add_target(project& into, const yaml::entry& source) {
  const std::string& name = source.key->text;
  if (name.empty() || name.find('@') != std::string::npos) {
    source.key->fail("a target's name can't be empty or contain @");
  }
  const yaml::fields fields(*source.value, "a target",
                            {"gpu", "cpus", "env", "ssh", "slurm", "before", "after"});
  target read = built_in_target(name);
  if (const auto* gpu = fields.find("gpu")) read.gpu = gpu->integer("gpu", 0, 1023);
  for (const yaml::node* core : fields.list("cpus")) {
    read.cpus.push_back(core->integer("a core", 0, CPU_SETSIZE - 1));
  }
  for (const auto& [key, value] : fields.mapping("env")) {
    if (key->text.empty() || key->text.find('=') != std::string::npos) {
      key->fail("a variable's name can't be empty or contain =");
    }
    read.env[key->text] = value->scalar(key->text);
  }
  for (const char* key : {"ssh", "slurm", "before", "after"}) {
    if (const auto* value = fields.find(key)) {
      into.unusable_targets.emplace(
          name, fmt::format("{}: this version of gpusweep can't run a target with `{}`",
                            value->where(), key));
    }
  }
  into.targets[name] = read;
}

}  // namespace

target project::target_named(const std::string& name) const {
  if (const auto found = unusable_targets.find(name); found != unusable_targets.end()) {
    throw input_error(found->second);
  }
  if (const auto found = targets.find(name); found != targets.end()) return found->second;
  std::vector<std::string> names{"local", "cpu"};
  for (const std::string& alias : names) {
    if (name == alias) return built_in_target(alias);
    if (name == stored_target_name(alias)) return target_named(alias);
  }
  for (const auto& entry : targets) names.push_back(entry.first);
  throw input_error("unknown target " + json_quote(name) + suggest(name, names));
}

project parse_project(const std::string& bytes, const fs::path& file) {
  project read;
  const auto documents = yaml::parse(bytes, file.string());
  if (documents.empty()) return read;
  if (documents.size() > 1) documents[1]->fail("gpusweep.yaml is one YAML document");
  const yaml::fields fields(*documents.front(), "gpusweep.yaml",
                            {"database", "experiments", "plugin_paths", "nightly", "targets"});
  const auto resolve = [&](const yaml::node& value, std::string_view what) {
    return (file.parent_path() / value.scalar(what)).lexically_normal();
  };
  if (const auto* database = fields.find("database"))
    read.database = resolve(*database, "database");
  for (const yaml::node* path : fields.list("experiments")) {
    read.experiments.push_back(resolve(*path, "experiments"));
  }
  for (const yaml::node* path : fields.list("plugin_paths")) {
    read.plugin_paths.push_back(resolve(*path, "plugin_paths"));
  }
  for (const yaml::entry& each : fields.mapping("targets")) add_target(read, each);
  return read;
}

project find_project(const fs::path& directory) {
  for (fs::path at = fs::absolute(directory);; at = at.parent_path()) {
    const fs::path file = at / "gpusweep.yaml";
    if (std::error_code unreadable; fs::is_regular_file(file, unreadable)) {
      return parse_project(yaml::read_file(file), file);
    }
    if (at == at.root_path()) return {};
  }
}

std::string stored_target_name(const std::string& name) {
  if (name == "local") return host_name();
  if (name == "cpu") return host_name() + "-cpu";
  return name;
}

}  // namespace gpusweep
