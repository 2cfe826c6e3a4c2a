#include "experiment/experiment_file.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <set>

#include "experiment/expect_section.hpp"
#include "experiment/measure_section.hpp"
#include "experiment/yaml_parser.hpp"
#include "model/encoding.hpp"
#include "model/text.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

yaml::fields fields_of(const yaml::node& document) {
  return {document,
          "an experiment",
          {"version", "name", "description", "plugin", "matrix", "measure", "expect"}};
}

experiment read_document(const yaml::node& document, const plugin_catalog& plugins) {
  const yaml::fields fields = fields_of(document);
  if (const auto* version = fields.find("version");
      version != nullptr && version->scalar("version") != "1") {
    version->fail(fmt::format("this gpusweep reads version 1, not {}", version->text));
  }
  const std::string plugin_name = fields.text_or("plugin", "throughput");
  const yaml::node* plugin_node = fields.find("plugin");
  const manifest_ptr plugin = (plugin_node != nullptr ? *plugin_node : document).locate([&] {
    return plugins.named(plugin_name);
  });

  experiment_info info;
  info.path = *document.file;
  info.name = fields.text_or("name", fs::path(info.path).stem().string());
  if (info.name.empty()) document.fail("the experiment's name is empty");
  info.description = fields.text_or("description", "");
  info.plugin = plugin->name;
  info.method = plugin->method;
  if (const auto* measure = fields.find("measure")) info.measure = read_measure(*measure, *plugin);

  matrix axes(plugin, std::make_shared<const yaml::node>(fields.at("matrix")));
  return {std::move(info), plugin, document.where(), std::move(axes), {}, 0, {}};
}

std::vector<fs::path> files_under(const fs::path& path) {
  if (std::error_code unreadable; !fs::is_directory(path, unreadable)) return {path};
  std::vector<fs::path> files;
  for (const fs::directory_entry& child : fs::directory_iterator(path)) {
    const std::string name = child.path().filename().string();
    const std::string extension = lower(child.path().extension().string());
    // Editors and macOS leave hidden files with these extensions.
    if ((extension == ".yaml" || extension == ".yml") && name != "gpusweep.yaml" &&
        !name.starts_with('.') && !child.is_directory()) {
      files.push_back(child.path());
    }
  }
  if (files.empty()) throw input_error(path.string() + ": the directory has no experiment files");
  std::ranges::sort(files);
  return files;
}

}  // namespace

std::vector<experiment> parse_experiments(const std::string& bytes, const std::string& file,
                                          const plugin_catalog& plugins) {
  std::vector<experiment> experiments;
  double size = 0;
  const std::vector<yaml::node_ptr> documents = yaml::parse(bytes, file);
  for (const yaml::node_ptr& document : documents) {
    experiments.push_back(read_document(*document, plugins));
    size += experiments.back().axes.size();
    if (size > most_cells) {
      document->fail(
          fmt::format("the file asks for {:.0f} cells or more; the limit is {}", size, most_cells));
    }
  }
  if (experiments.empty()) throw input_error(file + ":1:1: the file holds no experiment");
  const auto text = std::make_shared<const std::string>(decode_text(bytes, file));
  for (std::size_t i = 0; i < experiments.size(); ++i) {
    experiment& each = experiments[i];
    each.info.text = text;
    expansion expanded = each.axes.expand();
    each.cells = std::move(expanded.cells);
    each.collapsed = expanded.collapsed;
    for (const yaml::node* stated : fields_of(*documents[i]).list("expect")) {
      each.claims.push_back(read_claim(*stated, *each.plugin, each.cells));
    }
  }
  return experiments;
}

std::vector<experiment> load_experiments(const std::vector<fs::path>& paths,
                                         const plugin_catalog& plugins) {
  std::vector<experiment> experiments;
  std::set<fs::path> files;
  std::map<std::string, std::string> places;
  for (const fs::path& path : paths) {
    for (const fs::path& file : files_under(path)) {
      if (!files.insert(fs::absolute(file).lexically_normal()).second) continue;
      for (experiment& each : parse_experiments(yaml::read_file(file), file.string(), plugins)) {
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
