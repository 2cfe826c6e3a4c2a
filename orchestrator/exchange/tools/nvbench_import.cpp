// One run for each device, one experiment for each benchmark, and one cell for each state. nvbench
// measures in one process, so every figure is a single round.
#include <fmt/format.h>
#include <cstring>
#include <set>

#include "analysis/statistics.hpp"
#include "base/quantity.hpp"
#include "base/system/files.hpp"
#include "exchange/tools/tool_json.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

// The first that a state has decides.
constexpr std::array main_times{"nv/cold/time/gpu/", "nv/cpu_only/time/cpu/", "nv/batch/time/gpu/"};

std::string metric_name(const std::string& tag) {
  return replace_all(tag.starts_with("nv/") ? tag.substr(3) : tag, "/", "_");
}

converted_metric summary_metric(const std::string& name, const std::string& hint) {
  const auto make = [&](const char* unit, direction better, double factor) {
    return converted_metric{{name, unit, better, false}, factor};
  };
  if (hint == "duration")
    return make("us", name.ends_with("_absolute") ? direction::neither : direction::lower, 1e6);
  if (hint == "byte_rate") return make("GB/s", direction::higher, 1e-9);
  if (hint == "item_rate") return make("1/s", direction::higher, 1);
  if (hint == "frequency") return make("MHz", direction::neither, 1e-6);
  if (hint == "percentage")
    return make("%", name.ends_with("utilization") ? direction::higher : direction::neither, 100);
  return make(hint == "bytes" ? "B" : "count", direction::neither, 1);
}

// nvbench writes numbers as strings. Empty if the state has no such summary.
std::string datum_of(const json& state, const std::string& tag, std::string_view name = "value") {
  for (const json& summary : state.at("summaries")) {
    if (summary.at("tag") != tag || !summary.contains("data")) continue;
    for (const json& datum : summary["data"]) {
      if (datum.at("name") == name && (name != "value" || datum.at("type") != "string"))
        return text_of(datum.at("value"));
    }
  }
  return "";
}

// The noise of too few samples is "inf" or null.
std::optional<double> number_of(const json& state, const std::string& tag) {
  const auto parts = split_quantity(datum_of(state, tag));
  return parts ? std::optional(parts->number) : std::nullopt;
}

// --jsonbin writes seconds as little-endian floats, into a folder beside the file. The two may have
// been moved or renamed since, so the samples count only if they have the reported mean.
std::vector<double> samples_beside(const fs::path& file, const fs::path& recorded, double count,
                                   double mean_us) {
  for (const fs::path& folder :
       {fs::path(file.string() + "-bin"), file.parent_path() / recorded.parent_path().filename()}) {
    std::error_code missing;
    if (count < 1 || static_cast<double>(fs::file_size(folder / recorded.filename(), missing)) !=
                         count * sizeof(float))
      continue;
    const std::string bytes = read_whole(folder / recorded.filename());
    std::vector<float> seconds(bytes.size() / sizeof(float));
    std::memcpy(seconds.data(), bytes.data(), seconds.size() * sizeof(float));
    std::vector<double> samples = transformed(seconds, [](float each) { return each * 1e6; });
    if (std::abs(mean(samples) - mean_us) <= 1e-3 * mean_us) return samples;
  }
  return {};
}

// False if the state names samples that aren't there.
bool add_main_time(cell_record& to, const json& state, const fs::path& file) {
  for (const std::string time : main_times) {
    const auto seconds = number_of(state, time + "mean");
    if (!seconds) continue;
    const double mean_us = *seconds * 1e6;
    const metric measured = time_metric(metric_name(time + "mean"));
    const std::string kind = time.substr(0, time.find("time/"));
    const double count = std::clamp(number_of(state, kind + "sample_size").value_or(1), 1.0, 1e15);
    const std::string recorded =
        datum_of(state, "nv/json/bin:" + kind + "sample_times", "filename");
    if (auto samples = samples_beside(file, recorded, count, mean_us); !samples.empty()) {
      run_builder::round_for(to, measured, 1) = {1, mean_us, std::move(samples)};
      return true;
    }
    run_builder::add_reported(to, measured, mean_us,
                              number_of(state, time + "stdev/relative").value_or(0) * mean_us,
                              std::llround(count));
    return recorded.empty();
  }
  return true;
}

bool add_state(run_builder& run, const std::string& benchmark, const json& state,
               const fs::path& file) {
  std::vector<setting_ptr> given;
  for (const json& axis : state.at("axis_values"))
    given.push_back(untyped_setting(axis.at("name").get<std::string>(), text_of(axis.at("value"))));
  cell_record& into = run.new_cell(benchmark, given);
  const bool is_whole = add_main_time(into, state, file);
  for (const json& summary : state.at("summaries")) {
    const auto [measured, factor] =
        summary_metric(metric_name(summary.at("tag")), summary.value("hint", ""));
    const auto value = number_of(state, summary["tag"]);
    // The wall time is of nvbench itself.
    if (value && !measured.name.ends_with("walltime") && into.find(measured.name) == nullptr)
      run_builder::add_sample(into, measured, 1, *value * factor);
  }
  if (state.value("is_skipped", false) || into.results.empty())
    run_builder::fail(into, cell_status::unsupported,
                      state.value("skip_reason", "nvbench recorded no figure"),
                      time_metric("cold_time_gpu_mean"));
  return is_whole;
}

// A device's number is added only where two that were measured would have one name.
std::map<std::string, run_builder> start_runs(const json& root, const import_settings& settings) {
  std::set<std::string> ids;
  for_each_in(root.at("benchmarks"), [&](const json& benchmark) {
    for_each_in(benchmark.at("states"),
                [&](const json& state) { ids.insert(text_of(state.value("device", json()))); });
  });
  std::vector<json> measured;
  for_each_in(root.at("devices"), [&](const json& each) {
    if (ids.contains(text_of(each.at("id")))) measured.push_back(each);
  });
  std::map<std::string, run_builder> runs;
  for (const json& device : measured) {
    run_builder run(settings, device.at("name"), sampling::one_process);
    run.record().info.device = device["name"];
    const auto shares_target = [&](const json& other) {
      return !settings.target.empty() || other.at("name") == device["name"];
    };
    if (std::ranges::count_if(measured, shares_target) > 1)
      run.record().info.target += "-" + text_of(device["id"]);
    add_facts(run, device, {"name", "id"});
    runs.emplace(text_of(device["id"]), std::move(run));
  }
  if (runs.empty()) runs.try_emplace("", settings, "", sampling::one_process);
  return runs;
}

void read_nvbench(const import_input& input, const import_settings& settings) {
  if (input.root->value("/meta/version/json/major"_json_pointer, 0) != 1)
    throw input_error("only version 1 of nvbench's JSON format can be read");
  std::map<std::string, run_builder> runs = start_runs(*input.root, settings);
  bool has_all_samples = true;
  for_each_in(input.root->at("benchmarks"), [&](const json& benchmark) {
    for_each_in(benchmark.at("states"), [&](const json& state) {
      auto run = runs.find(text_of(state.value("device", json())));
      // A benchmark that runs only on the CPU has no device.
      if (run == runs.end() && number_of(state, "nv/cold/sample_size"))
        throw input_error(
            fmt::format("the state {} names no device of the file", state.at("name").dump()));
      if (run == runs.end()) run = runs.begin();
      has_all_samples =
          add_state(run->second, benchmark.at("name"), state, input.path) && has_all_samples;
    });
  });
  if (!has_all_samples)
    settings.warn(
        input.path.string() +
        ": its raw samples aren't in a folder beside it, so the noise that it reports is used");
  for (auto& [id, run] : runs) settings.deliver(run.finish(settings.now));
}

}  // namespace

import_format nvbench_format() {
  const auto recognises = [](const import_input& input) {
    return input.root->contains("benchmarks") && input.root->contains("devices");
  };
  return {"nvbench", "nvbench", recognises, read_nvbench};
}

}  // namespace gpusweep
