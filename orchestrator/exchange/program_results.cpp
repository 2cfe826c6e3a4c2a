#include "exchange/program_results.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "analysis/statistics.hpp"
#include "base/system/files.hpp"
#include "base/units.hpp"
#include "exchange/importer.hpp"
#include "model/results/part.hpp"
#include "model/secrets/concealed_name.hpp"
#include "model/secrets/secrets.hpp"
#include "protocol/worker.hpp"

namespace gpusweep {
namespace {

constexpr std::size_t most_failures_named = 3;

std::vector<run_record> runs_in(const std::string& bytes, const std::string& file_name) {
  std::vector<run_record> runs;
  import_settings settings;
  settings.plugin_named = [](const std::string& /*name*/) { return std::make_shared<manifest>(); };
  settings.deliver = [&](run_record run) { runs.push_back(std::move(run)); };
  // They are about what one file can't show, and the rounds make up for that.
  settings.warn = [](const std::string& /*warning*/) {};
  const scratch_directory scratch;
  write_whole(scratch.path("results"), bytes);
  try {
    import_file(scratch.path("results"), settings);
  } catch (const input_error& error) {
    throw input_error(replace_all(error.what(), scratch.path("results").string(), file_name));
  }
  return runs;
}

// As suites name them: BM_copy/4096, or copy/Elements=1024. The importers call an argument that has
// no name arg1, arg2 and so on.
std::string benchmark_name(const cell_identity& benchmark) {
  std::string name = benchmark.experiment;
  value_map values = parse_settings(benchmark.settings);
  const auto in_order = nlohmann::ordered_json::parse(benchmark.params);
  for (const auto& each : in_order.items()) {
    const std::string& key = each.key();
    const bool is_nameless = key.starts_with("arg") && is_digits(key.substr(3));
    name += fmt::format("/{}{}", is_nameless ? "" : key + "=", values[key]);
  }
  return name;
}

class results_reader {
 public:
  explicit results_reader(round_outcome& into) : outcome_(&into) {}

  void add_file(const std::vector<run_record>& runs) {
    const bool has_one_target = std::ranges::all_of(
        runs, [&](const run_record& each) { return each.info.target == runs.front().info.target; });
    for (const run_record& run : runs) {
      for (const cell_record& each : run.cells)
        add_benchmark(concealed_name((has_one_target ? "" : run.info.target + "/") +
                                     benchmark_name(each.identity)),
                      each);
    }
  }

  void finish(const std::string& file_name) {
    std::vector<std::string> named;
    for (const auto& [name, cause] : failures_) {
      if (named.size() < most_failures_named) named.push_back(fmt::format("{} ({})", name, cause));
    }
    if (failures_.size() > named.size()) named.emplace_back("and more");
    const std::string note = fmt::format("in {}, {} failed: {}", file_name,
                                         counted(failures_.size(), "benchmark"), join(named, ", "));
    if (units_.empty())
      throw input_error(failures_.empty() ? file_name + " holds no figure" : note);
    outcome_->samples[failed_benchmarks_metric] = {static_cast<double>(failures_.size())};
    if (!failures_.empty()) outcome_->detail += (outcome_->detail.empty() ? "" : "; ") + note;
  }

 private:
  void add_benchmark(const std::string& name, const cell_record& benchmark) {
    if (is_failure(benchmark.status))
      failures_[name] = masked_output(benchmark.detail).substr(0, 200);
    for (const result& each : benchmark.results) {
      if (!each.total) continue;
      metric part = each.measured;
      part.name = metric_of_part(replace_all(part.name, ":", "_"), name);
      add_rounds(part, each.rounds);
    }
  }

  // Whatever the file calls them, they all come from one of our rounds.
  void add_rounds(const metric& part, const std::vector<round_record>& rounds) {
    const auto [known, is_new] = units_.try_emplace(part.name, part.unit);
    if (is_new) outcome_->parts.push_back(part);
    if (units_.size() > round_outcome::most_parts) {
      throw input_error(fmt::format("the results hold over {} figures; run a part of the suite",
                                    round_outcome::most_parts));
    }
    const std::optional<double> factor = unit_factor(part.unit, known->second);
    if (!factor) {
      throw input_error(fmt::format("{} is in {} and in {}", part.name, json_quote(part.unit),
                                    json_quote(known->second)));
    }
    std::vector<double>& samples = outcome_->samples[part.name];
    for (const round_record& each : rounds) {
      // A tool's own figure may be a mean, and must stay one.
      const bool is_median = !each.samples.empty() && median(each.samples) == each.value;
      for (const double one : is_median ? each.samples : std::vector{each.value})
        samples.push_back(one * *factor);
    }
  }

  round_outcome* outcome_;
  std::map<std::string, std::string> units_;
  std::map<std::string, std::string> failures_;
};

}  // namespace

void read_program_results(round_outcome& outcome, const std::string& file_name) {
  const auto is_results = [](const auto& attached) {
    return attached.first.starts_with(protocol::results_prefix);
  };
  try {
    results_reader reader(outcome);
    for (const auto& each : outcome.attachments) {
      if (outcome.status == cell_status::ok && is_results(each))
        reader.add_file(runs_in(each.second, file_name));
    }
    if (outcome.status == cell_status::ok) reader.finish(file_name);
  } catch (const input_error& error) {
    outcome.status = cell_status::error;
    outcome.detail = masked_output(error.what());
  }
  std::erase_if(outcome.attachments, is_results);
}

}  // namespace gpusweep
