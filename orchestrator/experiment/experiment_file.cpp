#include "experiment/experiment_file.hpp"

#include <fmt/format.h>
#include <set>

#include "base/encoding.hpp"
#include "experiment/expect_section.hpp"
#include "experiment/measure_section.hpp"
#include "experiment/subjects/kernel/idle_defines.hpp"
#include "experiment/subjects/kernel/kernel_cells.hpp"
#include "experiment/subjects/program/command_section.hpp"
#include "experiment/yaml/grouped_numbers.hpp"
#include "experiment/yaml/yaml_parser.hpp"
#include "model/concealed_text.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

constexpr const char* default_plugin = "throughput";

yaml::fields fields_of(const yaml::node& document) {
  return {document,
          "an experiment",
          {"version", "name", "description", "plugin", "kernels", "command", "matrix", "require",
           "measure", "expect", "tune"}};
}

std::string name_in(const yaml::node& document) {
  return fields_of(document).text_or("name", fs::path(*document.file).stem().string());
}

// An experiment whose matrix is read, but not yet expanded.
struct outline {
  experiment made;
  kernels_section own;
};

// The plugin as it is, unless it takes a program.
command_section command_in(const yaml::fields& fields, const manifest_ptr& plugin,
                           const std::vector<kernel_file>* stored_files) {
  if (plugin->takes_program) return read_command(fields.at("command"), *plugin, stored_files);
  if (const yaml::node* section = fields.find("command"))
    section->fail(
        fmt::format("the plugin {} starts no program; add `plugin: command`", plugin->name));
  return {plugin, {}, {}};
}

// A program may have nothing to vary.
yaml::node matrix_in(const yaml::fields& fields, const manifest& plugin, yaml::node document) {
  if (!plugin.program || fields.find("matrix") != nullptr) return fields.at("matrix");
  document.entries.clear();
  return document;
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

  command_section command = command_in(fields, plugin, stored_files);
  plugin = command.plugin;
  if (plugin->program) info.files = plugin->program->carried.files;
  const yaml::node* measure = fields.find("measure");
  info.measure = measure != nullptr
                     ? read_measure(*measure, plugin, command.defaults, command.warnings)
                     : command.defaults;
  if (const yaml::node* tune = fields.find("tune"))
    add_instruments_for(*tune, plugin, info.measure);

  kernels_section own;
  if (!fields.mapping("kernels").empty()) {
    own = read_kernels(fields.at("kernels"), *plugin, {info.path, stored_files, origin});
    plugin = own.plugin;
    info.files = own.files();
  }
  if (measure != nullptr) read_margins(*measure, *plugin, info.measure);
  const yaml::node* rules = fields.find("require");
  matrix axes(plugin, std::make_shared<const yaml::node>(matrix_in(fields, *plugin, document)),
              rules != nullptr ? requirements(*rules, *plugin) : requirements());
  if (const yaml::node* values = fields.find("matrix"))
    std::ranges::move(warn_of_grouped_numbers(*values), std::back_inserter(command.warnings));
  return {{std::move(info),
           plugin,
           document.where(),
           std::move(axes),
           {},
           0,
           {},
           std::move(command.warnings),
           nullptr,
           {}},
          std::move(own)};
}

// Or a forgotten `kernel:` would measure the default kernel under the file's name.
void require_chosen_kernel(const outline& read, const yaml::node& matrix) {
  const setting& fallback = *read.made.plugin->parameter_named("kernel").default_value;
  const auto is_fallback = [&](const cell& each) {
    const auto is_own = [&](auto& further) {
      return own_kernel_of(*read.made.plugin, further.second);
    };
    return each.find("kernel")->text == fallback.text &&
           std::ranges::none_of(further_kernels(*read.made.plugin, each), is_own);
  };
  if (read.own.kernels.contains(fallback.text) ||
      !std::ranges::all_of(read.made.cells, is_fallback))
    return;
  matrix.fail(fmt::format("no cell uses the file's kernels; add `kernel: {}`",
                          read.own.kernels.begin()->first));
}

// Without a check, a mistake that all variants share goes unseen.
void warn_of_unchecked(outline& read) {
  for (const auto& [name, kernel] : read.own.kernels) {
    const auto is_it = [&, &wanted = name](const cell& each) {
      return each.find("kernel")->text == wanted;
    };
    const sdk::check_definition& check = kernel.definition.check;
    if (std::ranges::none_of(read.made.cells, is_it) || !check.against.empty() ||
        !check.files.empty())
      continue;
    read.made.warnings.push_back(
        fmt::format("{}: {} has no `check`, so {}", kernel.key->where(), name,
                    check.is_off ? "a variant that is fast and wrong could win"
                                 : "its variants are held only against one of their own"));
  }
}

experiment expand(outline read, const yaml::node& document,
                  std::shared_ptr<const std::string> text) {
  experiment& made = read.made;
  const yaml::fields fields = fields_of(document);
  made.info.text = std::move(text);
  const auto check = [&](std::span<const cell> cells) {
    if (read.own.plugin)
      check_kernel_cells(read.own,
                         with_further_kernels(*made.plugin, {cells.begin(), cells.end()}));
    if (made.plugin->program) check_command_cells(fields.at("command"), *made.plugin, cells);
  };
  if (const yaml::node* section = fields.find("tune")) {
    made.tune = std::make_shared<const tuning>(
        read_tuning(*section, made.axes, [&](const cell& one) { check({&one, 1}); }));
    made.cells = made.tune->examples;
    warn_of_unchecked(read);
  } else {
    expansion expanded = made.axes.expand();
    made.cells = std::move(expanded.cells);
    made.collapsed = expanded.collapsed;
  }
  if (read.own.plugin) require_chosen_kernel(read, fields.at("matrix"));
  if (!made.tune) check(made.cells);
  if (read.own.plugin)
    refuse_idle_defines(read.own, with_further_kernels(*made.plugin, made.cells));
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
  if (stored.text && made.takes_program)
    return with_command_names(fields_of(*document_of(stored)).at("command"), std::move(made));
  if (!stored.text || stored.files.empty()) return made;
  const yaml::node_ptr document = document_of(stored);
  const yaml::node* kernels = fields_of(*document).find("kernels");
  if (kernels == nullptr) return made;
  const auto own = read_own_parameters(*kernels);
  made.parameters.insert(made.parameters.begin(), own.begin(), own.end());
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
