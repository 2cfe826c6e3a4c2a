#include "experiment/project_file.hpp"

#include "base/quantity.hpp"
#include "base/system/host.hpp"
#include "experiment/target_section.hpp"
#include "experiment/yaml/yaml_parser.hpp"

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
  if (name.empty() || name.find('@') != std::string::npos)
    source.key->fail("a target's name can't be empty or contain @");
  into.targets[name] = read_target(*source.value, built_in_target(name), into.directory);
}

void read_nightly(project& into, const yaml::node& source) {
  const yaml::fields fields(
      source, "nightly",
      {"targets", "pull", "deploy", "reports", "wait", "bisect", "on_regression"});
  nightly_settings& read = into.nightly;
  for (const yaml::node* name : fields.list("targets")) {
    name->read("targets", [&](const std::string& text) { return into.target_named(text); });
    read.targets.push_back(name->text);
  }
  read.pull = fields.flag("pull");
  read.deploy = fields.flag("deploy");
  read.wait = fields.parsed("wait", parse_duration).value_or(read.wait);
  read.bisect = fields.parsed("bisect", parse_duration).value_or(read.bisect);
  read.reports = fields.text_or("reports", read.reports);
  read.on_regression = fields.text_or("on_regression", "");
}

}  // namespace

target project::target_named(const std::string& name) const {
  if (const auto found = targets.find(name); found != targets.end()) return found->second;
  std::vector<std::string> names{"local", "cpu"};
  for (const std::string& alias : names) {
    if (name == alias) return built_in_target(alias);
    if (name == stored_target_name(alias)) return target_named(alias);
  }
  for (const auto& entry : targets) names.push_back(entry.first);
  throw input_error("unknown target " + json_quote(name) + suggest(name, names));
}

std::vector<target> project::targets_named(const std::vector<std::string>& names) const {
  std::vector<target> all;
  for (const std::string& name : names) {
    target next = target_named(name);
    if (std::ranges::find(all, next.name, &target::name) == all.end())
      all.push_back(std::move(next));
  }
  return all;
}

std::vector<std::string> project::target_names() const {
  return transformed(targets, [](const auto& entry) { return entry.first; });
}

project parse_project(const std::string& bytes, const fs::path& file) {
  project read;
  read.directory = fs::absolute(file).parent_path();
  const auto documents = yaml::parse(bytes, file.string());
  if (documents.empty()) return read;
  if (documents.size() > 1) documents[1]->fail("gpusweep.yaml is one YAML document");
  const yaml::fields fields(
      *documents.front(), "gpusweep.yaml",
      {"database", "experiments", "plugin_paths", "nightly", "targets", "made_from"});
  const auto resolve = [&](const yaml::node& value, std::string_view what) {
    return (file.parent_path() / value.scalar(what)).lexically_normal();
  };
  if (const auto* database = fields.find("database"))
    read.database = resolve(*database, "database");
  for (const yaml::node* path : fields.list("experiments"))
    read.experiments.push_back(resolve(*path, "experiments"));
  for (const yaml::node* path : fields.list("plugin_paths"))
    read.plugin_paths.push_back(resolve(*path, "plugin_paths"));
  for (const yaml::entry& each : fields.mapping("targets")) add_target(read, each);
  if (const auto* nightly = fields.find("nightly");
      nightly != nullptr && nightly->type != yaml::kind::null) {
    read_nightly(read, *nightly);
  }
  return read;
}

project find_project(const fs::path& directory) {
  for (fs::path at = fs::absolute(directory);; at = at.parent_path()) {
    const fs::path file = at / "gpusweep.yaml";
    if (std::error_code unreadable; fs::is_regular_file(file, unreadable))
      return parse_project(yaml::read_file(file), file);
    if (at == at.root_path()) return {};
  }
}

std::string stored_target_name(const std::string& name) {
  if (name == "local") return host_name();
  if (name == "cpu") return host_name() + "-cpu";
  return name;
}

}  // namespace gpusweep
