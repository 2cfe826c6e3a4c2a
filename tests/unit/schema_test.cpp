// Holds the JSON Schemas in schema/ to the parsers.
#include <fmt/format.h>
#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include "experiment/manifest_file.hpp"
#include "experiment/project_file.hpp"
#include "experiment/yaml/yaml_parser.hpp"
#include "report/experiment_schema.hpp"
#include "support/catch.hpp"
#include "support/experiments.hpp"

namespace gpusweep::test {
namespace {

using nlohmann::json;

// As an editor's YAML reader types it.
json to_json(const yaml::node& node) {
  if (node.type == yaml::kind::scalar) {
    const json typed = json::parse(node.text, nullptr, false);
    return typed.is_number() || typed.is_boolean() ? typed : json(node.text);
  }
  json value = node.type == yaml::kind::list ? json::array() : json::object();
  for (const auto& item : node.items) value.push_back(to_json(*item));
  for (const auto& entry : node.entries) value[entry.key->text] = to_json(*entry.value);
  return value;
}

class schema_file {
 public:
  explicit schema_file(const std::string& name)
      : text_(json::parse(read(source_directory() / "schema" / (name + ".schema.json")))) {
    valijson::SchemaParser().populateSchema(valijson::adapters::NlohmannJsonAdapter(text_),
                                            schema_);
  }

  [[nodiscard]] bool accepts(const std::string& text) const {
    return std::ranges::all_of(yaml::parse(text, "file.yaml"), [&](const yaml::node_ptr& document) {
      const json value = to_json(*document);
      return valijson::Validator().validate(schema_, valijson::adapters::NlohmannJsonAdapter(value),
                                            nullptr);
    });
  }

 private:
  json text_;
  valijson::Schema schema_;
};

TEST_CASE("the committed experiment schema is the one that the manifests give") {
  const plugin_catalog shipped({build_directory() / "lib/gpusweep/plugins"});
  INFO("run scripts/generate");
  CHECK(read(source_directory() / "schema/experiment.schema.json") ==
        experiment_schema(shipped.all()));
}

TEST_CASE("the experiment schema and the parser agree") {
  const schema_file schema("experiment");
  words good{
      "matrix: {grid: [16x512, 2/sm x auto, {blocks: [4, 4], threads: [8, 8]}]}",
      "matrix: {elements: [1Mi, 2^10, 1_000, {from: 1, to: 8, times: 2}], shared_bytes: 48KiB}",
      "matrix: {streams: [default, 4, {streams: 2, stream_kind: blocking}]}",
      "matrix: {case: [{kernel: spin, duration: 2us}], include: [{kernel: fma}]}",
      "matrix: {kernel: [copy, fma], exclude: [{kernel: fma}]}",
      "{version: 1, name: n, description: d, plugin: throughput, matrix: {}}",
      "{matrix: {}, measure: {rounds: 3, timeout: 1min, min_samples: 2, max_samples: 9}}",
      "{matrix: {}, measure: {budget: 1s, margin: {kernel_time: 2%}}}",
      "{matrix: {threads: [32, 64]}, require: [threads > 32]}",
      "{matrix: {}, expect: [{claim: c, metric: 'traced_time:blur', below: 1us}]}",
      "{plugin: command, command: {run: [sleep, 1]}}",
      R"({plugin: command, matrix: {n: [1, 2]}, command: {
          build: make, run: [./a, '{n}'], env: {A: 1}, parameters: [n],
          metrics: {t: {pattern: '(.+)', unit: ms}}, results: a.json, trace: true}})",
      read(source_directory() / "orchestrator/cli/templates/example.yaml")};
  for (const auto& file : fs::directory_iterator(source_directory() / "experiments"))
    good.push_back(read(file));
  for (const parameter& spec : plugins().named("throughput")->parameters) {
    for (const std::string& word : spec.words)
      good.push_back(fmt::format("matrix: {{{}: {}}}", spec.name, word));
  }
  for (const std::string& text : good) {
    CAPTURE(text);
    CHECK(refusal(text) == "accepted");
    CHECK(schema.accepts(text));
  }
  for (const char* text : {"name: x",
                           "matrx: {}",
                           "{version: 2, matrix: {}}",
                           "{plugin: nope, matrix: {}}",
                           "matrix: {kernl: copy}",
                           "matrix: {memory: zerocpy}",
                           "matrix: {kernel: []}",
                           "matrix: {grid: 16}",
                           "matrix: {elements: many}",
                           "matrix: {elements: 0}",
                           "matrix: {streams: 5000}",
                           "matrix: {elements: {from: 1, to: 8}}",
                           "matrix: {kernel: spin, duration: 5}",
                           "matrix: {exclude: [{kernl: fma}]}",
                           "{matrix: {}, measure: {round: 3}}",
                           "{matrix: {}, measure: {rounds: 0}}",
                           "{matrix: {}, measure: {margin: 5}}",
                           "{plugin: command, matrix: {}}",
                           "{matrix: {}, command: {run: [a]}}",
                           "{plugin: command, command: {run: a b}}",
                           "{plugin: command, command: {run: [a], metrics: {t: {unit: ms}}}}"}) {
    CAPTURE(text);
    CHECK(refusal(text) != "accepted");
    CHECK_FALSE(schema.accepts(text));
  }
}

TEST_CASE("the plugin schema and the parser agree") {
  const schema_file schema("plugin");
  for (const manifest_ptr& plugin : plugins().all()) CHECK(schema.accepts(plugin->text));
  for (const char* text :
       {"name: x", "{name: a b, metrics: {}}", "{name: x, metrics: {m: {better: more}}}",
        "{name: x, metrics: {}, parameters: {p: {type: count}}}",
        "{name: x, metrics: {}, parameters: {p: {type: int, default: 1}}}"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(parse_manifest(text, "plugin.yaml"), input_error);
    CHECK_FALSE(schema.accepts(text));
  }
}

TEST_CASE("the project schema and the parser agree") {
  const schema_file schema("project");
  const std::string good =
      "{database: a.db, experiments: [x], plugin_paths: p, targets: {t: {gpu: 1, cpus: [1], env: "
      "{A: 1}}}}";
  CHECK(parse_project(good, "gpusweep.yaml").targets.size() == 1);
  CHECK(schema.accepts(good));
  const std::string fleet =
      "{nightly: {targets: [a], pull: true, wait: 30min, on_regression: cat}, targets: {"
      "a: {ssh: me@a.lab, directory: d, backend: cpu, before: x, after: y}, b: {slurm: {gres: "
      "'gpu:1', jobs: 4}}}}";
  CHECK(parse_project(fleet, "gpusweep.yaml").targets.at("b").slurm->jobs == 4);
  CHECK(schema.accepts(fleet));
  for (const char* text : {"databse: x", "targets: {t: {gpus: 1}}", "targets: {t: {gpu: -1}}",
                           "targets: {t: {ssh: -oX}}", "targets: {t: {slurm: {jobs: 0}}}",
                           "targets: {t: {slurm: {partion: a}}}", "nightly: {on_regresion: x}"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(parse_project(text, "gpusweep.yaml"), input_error);
    CHECK_FALSE(schema.accepts(text));
  }
}

}  // namespace
}  // namespace gpusweep::test
