// llama-bench's JSON, JSON Lines, CSV or Markdown: an experiment for each model, and a cell for
// each test, whose repetitions are the samples of one process.
#include <regex>
#include <set>

#include "base/quantity.hpp"
#include "exchange/tools/tool_json.hpp"
#include "exchange/tools/tool_table.hpp"

namespace gpusweep {
namespace {

struct llama_test {
  std::string model;
  value_map settings;
  fact_map build;  // the same throughout one process
  std::string date;
  double mean = 0;  // in tokens a second, as are the next two
  double deviation = 0;
  std::vector<double> samples;
};

bool is_llama_table(const table_row& row) {
  return (row.contains("avg_ts") && row.contains("n_prompt")) ||
         (row.contains("t/s") && row.contains("test") && row.contains("model"));
}

// A cell's key leaves out these values, so that it stays short, and stays the same when a new
// version adds a setting or respells a default.
const std::map<std::string, std::set<std::string>>& llama_defaults() {
  static const std::map<std::string, std::set<std::string>> all{
      {"n_prompt", {}},          {"n_gen", {}},
      {"n_threads", {}},         {"n_depth", {"0"}},
      {"n_batch", {"2048"}},     {"n_ubatch", {"512"}},
      {"type_k", {"f16"}},       {"type_v", {"f16"}},
      {"n_cpu_moe", {"0"}},      {"n_gpu_layers", {"-1", "99"}},
      {"split_mode", {"layer"}}, {"main_gpu", {"0"}},
      {"no_kv_offload", {"0"}},  {"flash_attn", {"-1", "0"}},
      {"devices", {"auto"}},     {"tensor_split", {"0"}},
      {"use_mmap", {"1"}},       {"tensor_buft_overrides", {"none"}},
      {"embeddings", {"0"}},     {"no_op_offload", {"0"}},
      {"cpu_mask", {"0x0"}},     {"cpu_strict", {"0"}},
      {"poll", {"50"}},          {"no_host", {"0"}},
      {"repack", {"1"}}};
  return all;
}

// Markdown has shorter names, "pp512+tg128 @ d1024" for the sizes, and "132.19 ± 0.55".
table_row from_markdown(const table_row& row) {
  static const value_map names{
      {"model", "model_type"},      {"backend", "backends"},   {"size", "model_size"},
      {"params", "model_n_params"}, {"ngl", "n_gpu_layers"},   {"threads", "n_threads"},
      {"sm", "split_mode"},         {"nkvo", "no_kv_offload"}, {"fa", "flash_attn"},
      {"dev", "devices"},           {"ts", "tensor_split"},    {"ot", "tensor_buft_overrides"},
      {"mmap", "use_mmap"},         {"embd", "embeddings"},    {"nopo", "no_op_offload"}};
  static const std::regex sizes(R"((?:pp ?(\d+))?\+?(?:tg ?(\d+))?(?: @ d(\d+))?)");
  table_row made;
  for (const auto& [name, text] : row) {
    if (name != "test" && name != "t/s") made[names.contains(name) ? names.at(name) : name] = text;
  }
  const std::string& test = row.at("test");
  std::smatch found;
  if (test.empty() || test.size() > 100 || !std::regex_match(test, found, sizes))
    throw input_error(json_quote(test) + " is no test of llama-bench");
  for (std::size_t group = 1; const char* name : {"n_prompt", "n_gen", "n_depth"}) {
    made[name] = found[group].matched ? found[group].str() : "0";
    ++group;
  }
  const std::vector<std::string> figures = split(replace_all(row.at("t/s"), "\u00B1", "\n"), '\n');
  made["avg_ts"] = trim(figures.front());
  if (figures.size() > 1) made["stddev_ts"] = trim(figures[1]);
  return made;
}

llama_test test_in(const table_row& row, const number_reader& numbers,
                   const import_settings& settings) {
  static const std::set<std::string> of_the_build{"build_commit", "build_number", "cpu_info",
                                                  "gpu_info", "backends"};
  static const std::set<std::string> not_settings{"",       "model_size", "model_n_params",
                                                  "avg_ns", "stddev_ns",  "samples_ns"};
  llama_test test;
  for (const auto& [name, text] : row) {
    if (name == "avg_ts" || name == "stddev_ts") {
      const std::optional<double> number = numbers.read(text);
      if (!number) throw input_error(name + " is not a number");
      (name == "avg_ts" ? test.mean : test.deviation) = *number;
    } else if (name == "samples_ts") {
      test.samples = json::parse(text, nullptr, false).get<std::vector<double>>();
    } else if (name == "test_time") {
      test.date = parse_date(text, settings.dates);
    } else if (name == "model_type") {
      test.model = text;
    } else if (of_the_build.contains(name)) {
      test.build[name] = text;
    } else if (text == "true" || text == "false") {
      test.settings[name] = text == "true" ? "1" : "0";  // as in its CSV
    } else if (!not_settings.contains(name)) {
      const std::optional<double> number = numbers.read(text);
      test.settings[name] = number ? real_text(*number) : text;
    }
  }
  if (test.model.empty()) test.model = "llama-bench";
  return test;
}

// Whether a setting is part of the key, given all the values that it takes for that model.
bool tells_tests_apart(const std::string& name, const std::string& value,
                       const std::set<std::string>& taken) {
  const auto known = llama_defaults().find(name);
  if (known == llama_defaults().end()) return taken.size() > 1;
  const auto is_taken = [&](const std::string& each) { return taken.contains(each); };
  return !known->second.contains(value) || std::ranges::count_if(known->second, is_taken) > 1;
}

run_record run_of_tests(std::span<const llama_test> tests, const import_settings& settings) {
  const fact_map& build = tests.front().build;
  const std::string gpu = fact_or_empty(build, "gpu_info");
  const std::string cpu = fact_or_empty(build, "cpu_info");
  run_builder run(settings, gpu.empty() ? cpu : gpu, sampling::one_process);
  run_record& record = run.record();
  record.info.device = gpu;
  record.info.started_at = tests.front().date;
  record.environment = build;
  record.environment.erase("gpu_info");
  record.environment.erase("cpu_info");
  if (!cpu.empty()) record.environment["cpu"] = cpu;
  if (const std::string commit = fact_or_empty(build, "build_commit"); is_commit_id(commit))
    record.info.git_commit = commit;

  std::map<std::pair<std::string, std::string>, std::set<std::string>> taken;
  for (const llama_test& test : tests) {
    for (const auto& [name, value] : test.settings) taken[{test.model, name}].insert(value);
  }
  const metric rate{"tokens_per_second", "tokens/s", direction::higher, true};
  for (const llama_test& test : tests) {
    std::vector<setting_ptr> given;
    for (const auto& [name, value] : test.settings) {
      if (tells_tests_apart(name, value, taken[{test.model, name}]))
        given.push_back(untyped_setting(name, value));
    }
    cell_record& into = run.new_cell(test.model, given);
    if (test.samples.empty()) {
      run_builder::add_reported(into, rate, test.mean, test.deviation, 1);
    } else {
      run_builder::round_for(into, rate, 1) = {1, test.mean, test.samples};
    }
  }
  return run.finish(settings.now);
}

void read_llama_bench(const import_input& input, const import_settings& settings) {
  const auto for_each_test = [&](const auto& visit) {
    for_each_tool_row(input, is_llama_table, [&](const table_row& row) {
      visit(row.contains("avg_ts") ? row : from_markdown(row));
    });
  };
  number_reader numbers(input.root->is_null() ? settings.decimal : decimal_mark::point);
  for_each_test([&](const table_row& row) {
    for (const char* name : {"avg_ts", "stddev_ts"}) numbers.see(fact_or_empty(row, name), false);
  });
  // People append to one file. Another build, or a test that comes again, starts another run.
  std::vector<std::vector<llama_test>> runs;
  std::set<std::pair<std::string, value_map>> seen;
  for_each_test([&](const table_row& row) {
    llama_test test = test_in(row, numbers, settings);
    if (runs.empty() || runs.back().front().build != test.build ||
        seen.contains({test.model, test.settings})) {
      runs.emplace_back();
      seen.clear();
    }
    seen.emplace(test.model, test.settings);
    runs.back().push_back(std::move(test));
  });
  if (runs.empty()) throw input_error("the file holds no timing");
  for (const std::vector<llama_test>& each : runs) settings.deliver(run_of_tests(each, settings));
}

}  // namespace

import_format llama_bench_format() {
  const auto recognises = [](const import_input& input) {
    return has_tool_table(input, is_llama_table);
  };
  return {"llama-bench", "llama-bench", recognises, read_llama_bench, json_shape::many};
}

}  // namespace gpusweep
