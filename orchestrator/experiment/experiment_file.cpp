#include "experiment/experiment_file.hpp"

#include <fmt/format.h>
#include <set>

#include "base/encoding.hpp"
#include "experiment/expect_section.hpp"
#include "experiment/measure_section.hpp"
#include "experiment/subjects/subject_kind.hpp"
#include "experiment/yaml/grouped_numbers.hpp"
#include "experiment/yaml/yaml_parser.hpp"
#include "model/secrets/concealed_text.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

constexpr const char* default_plugin = "throughput";

yaml::fields fields_of(const yaml::node& document) {
  std::vector<std::string> keys{"version", "name", "description", "plugin"};
  for (const subject_kind& each : subject_kinds()) keys.push_back(each.key);
  keys.insert(keys.end(), {"matrix", "require", "measure", "expect", "tune"});
  return {document, "an experiment", keys};
}

std::string name_in(const yaml::node& document) {
  return fields_of(document).text_or("name", fs::path(*document.file).stem().string());
}

// An experiment whose matrix is read, but not yet expanded.
struct outline {
  experiment made;
  subject_section subject;
};

// Without a section, it is what the plugin has built in.
subject_section subject_in(const yaml::fields& fields, const manifest_ptr& plugin,
                           const subject_files& files) {
  std::optional<subject_section> found;
  for (const subject_kind& each : subject_kinds()) {
    std::optional<subject_section> read = each.read(fields, *plugin, files);
    if (read && found) fields.at(each.key).fail("an experiment has one kind of subject");
    if (read) found = std::move(read);
  }
  if (!found) found.emplace().plugin = plugin;
  return std::move(*found);
}

yaml::node matrix_in(const yaml::fields& fields, bool is_needed, yaml::node document) {
  if (is_needed || fields.find("matrix") != nullptr) return fields.at("matrix");
  document.entries.clear();
  return document;
}

// A margin of its own says that the metric is meant to be judged.
void let_decide_if_named(const std::string& name, const measure_settings& measure,
                         manifest_ptr& plugin) {
  if (!measure.metric_margins.contains(name)) return;
  manifest made = *plugin;
  for (metric& each : made.metrics) each.decides = each.decides || each.name == name;
  plugin = std::make_shared<const manifest>(std::move(made));
}

outline read_document(const yaml::node& document, const plugin_catalog& plugins,
                      const std::vector<kernel_file>* stored_files, const source_origin& origin) {
  const yaml::fields fields = fields_of(document);
  if (const auto* version = fields.find("version");
      version != nullptr && version->scalar("version") != "1") {
    version->fail(fmt::format("this gpusweep reads version 1, not {}", version->text));
  }
  const std::string plugin_name = fields.text_or("plugin", default_plugin);
  const yaml::node* plugin_node = fields.find("plugin");
  manifest_ptr plugin = (plugin_node != nullptr ? *plugin_node : document).locate([&] {
    return plugins.named(plugin_name);
  });

  experiment_info info;
  info.path = *document.file;
  info.name = name_in(document);
  if (info.name.empty()) document.fail("the experiment's name is empty");
  info.description = fields.text_or("description", "");
  info.plugin = plugin->name;
  info.method = plugin->method;

  subject_section subject = subject_in(fields, plugin, {info.path, stored_files, origin});
  plugin = subject.plugin;
  info.files = subject.files;
  const yaml::node* measure = fields.find("measure");
  info.measure = measure != nullptr
                     ? read_measure(*measure, plugin, subject.defaults, subject.warnings)
                     : subject.defaults;
  if (const yaml::node* tune = fields.find("tune"))
    add_instruments_for(*tune, plugin, info.measure);
  if (measure != nullptr) read_margins(*measure, *plugin, info.measure);
  if (plugin->takes_program) let_decide_if_named("wall_time", info.measure, plugin);
  const yaml::node* rules = fields.find("require");
  matrix axes(plugin,
              std::make_shared<const yaml::node>(matrix_in(fields, subject.needs_matrix, document)),
              rules != nullptr ? requirements(*rules, *plugin) : requirements());
  if (const yaml::node* values = fields.find("matrix"))
    std::ranges::move(warn_of_grouped_numbers(*values), std::back_inserter(subject.warnings));
  return {{std::move(info),
           plugin,
           document.where(),
           std::move(axes),
           {},
           0,
           {},
           subject.warnings,
           nullptr,
           {}},
          std::move(subject)};
}

experiment expand(outline read, const yaml::node& document,
                  std::shared_ptr<const std::string> text) {
  experiment& made = read.made;
  const yaml::fields fields = fields_of(document);
  made.info.text = std::move(text);
  if (const yaml::node* section = fields.find("tune")) {
    made.tune = std::make_shared<const tuning>(read_tuning(
        *section, made.axes, [&](const cell& one) { read.subject.check_cells({&one, 1}); }));
    made.cells = made.tune->examples;
  } else {
    expansion expanded = made.axes.expand();
    made.cells = std::move(expanded.cells);
    made.collapsed = expanded.collapsed;
  }
  if (!made.tune) read.subject.check_cells(made.cells);
  if (const yaml::node* values = fields.find("matrix"))
    std::ranges::move(read.subject.review(*values, made.cells, made.tune != nullptr),
                      std::back_inserter(made.warnings));
  if (made.tune) made.cells.clear();
  for (const yaml::node* stated : fields.list("expect"))
    made.claims.push_back(read_claim(*stated, *made.plugin, made.cells));
  if (made.tune) {
    made.cells = transformed(made.tune->groups,
                             [&](const choice& fixed) { return make_cell(*made.plugin, fixed); });
  }
  return std::move(made);
}

std::vector<fs::path> files_under(const fs::path& path) {
  if (std::error_code unreadable; !fs::is_directory(path, unreadable)) return {path};
  std::vector<fs::path> files;
  for (const fs::directory_entry& child : fs::directory_iterator(path)) {
    if (is_experiment_file(child.path()) && !child.is_directory()) files.push_back(child.path());
  }
  if (files.empty()) throw input_error(path.string() + ": the directory has no experiment files");
  std::ranges::sort(files);
  return files;
}

// A comparison puts words in brackets after the name.
yaml::node_ptr document_of(const experiment_info& stored) {
  const std::vector<yaml::node_ptr> documents = yaml::parse(*stored.text, stored.path);
  for (std::string name = stored.name;; name.erase(name.rfind(" ("))) {
    for (const yaml::node_ptr& document : documents) {
      if (name_in(*document) == name) return document;
    }
    if (name.find(" (") == std::string::npos) break;
  }
  throw input_error(fmt::format("the run's copy of {} has no experiment {}", stored.path,
                                json_quote(stored.name)));
}

experiment_info with_values_from_file(experiment_info stored) {
  if (!has_stand_ins(*stored.text)) return stored;
  try {
    const std::string now = decode_text(yaml::read_file(stored.path), stored.path);
    stored.text = std::make_shared<const std::string>(reveal_text(*stored.text, conceal_text(now)));
  } catch (const input_error& error) {
    throw input_error(fmt::format(
        "a run stores no secrets and no values of `env`, and so needs them from {}: {}. "
        "Restore the file, or start a new run",
        stored.path, error.what()));
  }
  return stored;
}

}  // namespace

bool is_experiment_file(const fs::path& file) {
  const std::string name = file.filename().string();
  const std::string extension = lower(file.extension().string());
  // Editors and macOS leave hidden files with these extensions.
  return (extension == ".yaml" || extension == ".yml") && name != "gpusweep.yaml" &&
         !name.starts_with('.');
}

std::vector<std::string> experiment_names(const experiment_info& one) {
  return transformed(yaml::parse(*one.text, one.path),
                     [](const yaml::node_ptr& document) { return name_in(*document); });
}

std::vector<experiment> parse_experiments(const std::string& bytes, const std::string& file,
                                          const plugin_catalog& plugins,
                                          const source_origin& origin) {
  std::vector<outline> outlines;
  double size = 0;
  const std::vector<yaml::node_ptr> documents = yaml::parse(bytes, file);
  for (const yaml::node_ptr& document : documents) {
    outlines.push_back(read_document(*document, plugins, nullptr, origin));
    if (fields_of(*document).find("tune") == nullptr) size += outlines.back().made.axes.size();
    if (size > most_cells) {
      document->fail(
          fmt::format("the file asks for {:.0f} cells or more; the limit is {}", size, most_cells));
    }
  }
  if (outlines.empty()) throw input_error(file + ":1:1: the file holds no experiment");
  const auto text = std::make_shared<const std::string>(decode_text(bytes, file));
  std::vector<experiment> experiments;
  experiments.reserve(outlines.size());
  for (std::size_t i = 0; i < outlines.size(); ++i)
    experiments.push_back(expand(std::move(outlines[i]), *documents[i], text));
  return experiments;
}

experiment restore_experiment(const experiment_info& stored, const plugin_catalog& plugins) {
  const experiment_info whole = with_values_from_file(stored);
  const yaml::node_ptr document = document_of(whole);
  return expand(read_document(*document, plugins, &stored.files, {}), *document, whole.text);
}

manifest stored_manifest(const experiment_info& stored, const plugin_catalog& plugins) {
  const manifest_ptr known = plugins.find(stored.plugin);
  manifest made = *(known ? known : plugins.named(default_plugin));
  if (!stored.text || (stored.files.empty() && !made.takes_program)) return made;
  const yaml::node_ptr document = document_of(stored);
  const yaml::fields fields = fields_of(*document);
  for (const subject_kind& each : subject_kinds()) {
    if (fields.find(each.key) != nullptr) each.add_names(fields, made);
  }
  return made;
}

std::vector<experiment> load_experiments(const std::vector<fs::path>& paths,
                                         const plugin_catalog& plugins,
                                         const source_origin& origin) {
  std::vector<experiment> experiments;
  std::set<fs::path> files;
  std::map<std::string, std::string> places;
  for (const fs::path& path : paths) {
    for (const fs::path& file : files_under(path)) {
      if (!files.insert(fs::absolute(file).lexically_normal()).second) continue;
      for (experiment& each :
           parse_experiments(yaml::read_file(file), file.string(), plugins, origin)) {
        const auto [first, is_new] = places.emplace(each.info.name, each.where);
        if (!is_new) {
          throw input_error(
              fmt::format("{}: the experiment at {} is also called {}; give each its own `name`",
                          each.where, first->second, json_quote(each.info.name)));
        }
        experiments.push_back(std::move(each));
      }
    }
  }
  return experiments;
}

}  // namespace gpusweep
