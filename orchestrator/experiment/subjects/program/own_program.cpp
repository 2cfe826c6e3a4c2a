#include "experiment/subjects/program/own_program.hpp"

#include <fmt/format.h>
#include <filesystem>

#include "base/units.hpp"
#include "base/uuid.hpp"
#include "model/secrets/secrets.hpp"

namespace gpusweep {
namespace {

sdk::program_job::command filled(const own_program::command& command, const cell& which) {
  return {transformed(command.arguments, [&](const auto& each) { return each.filled(which); }),
          transformed(command.variables, [&](const auto& each) {
            return each.first + '=' + each.second.filled(which);
          })};
}

std::vector<sdk::program_job::file> laid_out(const program_files& carried) {
  const auto in_copy = [&](const std::string& path) {
    return (std::filesystem::path(carried.start_directory) / path).lexically_normal().string();
  };
  using enum sdk::program_job::file_role;
  std::vector<sdk::program_job::file> all;
  all.reserve(carried.directories.size() + carried.files.size());
  for (const std::string& each : carried.directories)
    all.push_back({in_copy(each), "", false, source});
  for (const kernel_file& each : carried.files)
    all.push_back({in_copy(each.path), each.digest, carried.executables.contains(each.path),
                   carried.ignored.contains(each.path) ? carried.ignored.at(each.path) : source});
  return all;
}

sdk::program_job job_of(const own_program& program, const cell& which,
                        const std::string& identity) {
  sdk::program_job job;
  job.build = filled(program.build, which);
  job.copy_name = uuid_of(identity + sdk::encode_job(job));
  job.start_directory = program.carried.start_directory;
  job.own_directory = program.own_directory;
  job.files = laid_out(program.carried);
  job.run = filled(program.run, which);
  for (const auto& [name, pattern, unit, finds_parts] : program.metrics)
    job.metrics.push_back({name, pattern, unit, unit_factor(unit, "us").has_value(), finds_parts});
  if (program.results) job.results = program.results->filled(which);
  return job;
}

}  // namespace

// Less what tells where the experiment's file is.
subject_spec::inputs own_program::inputs_of(const cell& which) const {
  sdk::program_job job = job_of(*this, which, "");
  // Git keeps no directories, so they never tell two versions apart.
  std::erase_if(job.files, [](const sdk::program_job::file& each) { return each.digest.empty(); });
  return {{sdk::encode_job(job)}, ""};
}

std::string own_program::lack_of_inputs() const {
  return carried.files.empty()
             ? "both sides run the same program, since the command lists none of its `files`"
             : "";
}

std::vector<std::string> own_program::words_of(const cell& which) const {
  std::vector<std::string> all;
  for (const command* each : {&build, &run}) {
    for (const text_template& argument : each->arguments) all.push_back(argument.filled(which));
    for (const auto& [name, value] : each->variables) all.push_back(value.filled(which));
  }
  return all;
}

std::set<std::string> own_program::features(std::span<const cell> /*cells*/) const {
  std::set<std::string> all;
  for (const command* each : {&build, &run}) {
    const auto arguments = transformed(each->arguments, &text_template::plain_text);
    all.insert("command " + join(arguments, "\n"));
    for (const std::string& argument : arguments) all.insert("argument " + argument);
    for (const auto& [name, value] : each->variables)
      all.insert(fmt::format("variable {}={}", name, value.plain_text()));
  }
  return all;
}

std::map<std::string, std::string> own_program::options_of(const cell& which) const {
  sdk::program_job job = job_of(*this, which, identity);
  job.experiment = identity;
  job.cell = uuid_of(which.key);
  job.hidden_digests = digests_of_hidden_values();
  return {{"program", sdk::encode_job(job)}};
}

subject_spec::build_kind own_program::builds() const {
  const auto has_names = [](const text_template& each) { return !each.names().empty(); };
  return std::ranges::any_of(build.arguments, has_names) ||
                 std::ranges::any_of(build.variables, has_names,
                                     &std::pair<std::string, text_template>::second)
             ? build_kind::for_the_host
             : build_kind::none_or_one;
}

// Cells that share a private copy mustn't build in it together.
std::string own_program::build_name(const cell& which) const {
  return job_of(*this, which, identity).copy_name;
}

manifest_ptr own_program::with_metrics_of(const manifest& own, const manifest& later) const {
  const auto* other = dynamic_cast<const own_program*>(later.subject.get());
  const auto is_kept = [&](const printed_metric& each) { return later.find_metric(each.name); };
  if (other == nullptr || std::ranges::all_of(metrics, is_kept)) return nullptr;
  own_program program = *this;
  program.metrics = other->metrics;
  manifest made = own;
  made.metrics = later.metrics;
  for (printed_metric& each : program.metrics) {
    const auto kept = std::ranges::find(metrics, each.name, &printed_metric::name);
    if (kept == metrics.end()) continue;
    each = *kept;
    *std::ranges::find(made.metrics, each.name, &metric::name) = own.metric_named(each.name);
  }
  made.subject = std::make_shared<const own_program>(std::move(program));
  return std::make_shared<const manifest>(std::move(made));
}

std::string own_program::lack_of_pass(std::string_view name) const {
  if (name == "timeline") return "a program has none; `gpusweep diagnose` records one";
  if (name == "counters")
    return "a program has none; `gpusweep import` reads what `ncu --csv` says of it";
  return "";
}

}  // namespace gpusweep
