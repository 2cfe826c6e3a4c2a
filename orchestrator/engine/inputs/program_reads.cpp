#include "engine/inputs/program_reads.hpp"

#include <cmath>

#include "base/system/paths.hpp"
#include "engine/inputs/file_kinds.hpp"
#include "protocol/launcher.hpp"
#include "protocol/worker.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

// The build and the program share one request, and each file that they open stops them.
constexpr int timeout_stretch = 3;

const auto start_of_command = std::chrono::steady_clock::now();

// The target's clock may show another time.
std::string milliseconds_so_far() {
  return std::to_string((std::chrono::steady_clock::now() - start_of_command) /
                        std::chrono::milliseconds(1));
}

// Python doesn't open a module whose compiled form is up to date.
fs::path as_source(const fs::path& path) {
  if (path.parent_path().filename() != "__pycache__") return path;
  return path.parent_path().parent_path() / (bare_name(path) + ".py");
}

// A report takes a moment to arrive, so only a larger difference is one between the clocks.
std::map<std::string, double> dates_in(const std::string& report) {
  constexpr double longest_delay = 5;
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  std::map<std::string, double> all;
  for (const std::string& line : split(report, '\n')) {
    const protocol::message fields = protocol::decode(line);
    if (fields.size() < 2) continue;
    const double seconds = std::strtod(fields.back().c_str(), nullptr);
    if (fields[0] == "date") all[normal_path(fields[1])] = seconds;
    if (fields[0] != "now" || std::abs(now.count() - seconds) < longest_delay) continue;
    for (auto& [path, date] : all) date += now.count() - seconds;
  }
  return all;
}

round_outcome take_reads_pass(target_connection& connected, const manifest& plugin,
                              const cell_version& of, const fact_map& options,
                              const std::vector<kernel_file>& further = {}) {
  pass reads;
  reads.name = protocol::reads_pass;
  measure_settings settings = of.of->info.measure;
  settings.timeout *= timeout_stretch;
  cell_request asked{&plugin, &settings, &of.which, 1, 0, &reads};
  asked.memos = &options;
  asked.further_files = &further;
  return connected.measure(asked);
}

program_reads reads_in(const std::string& report) {
  using enum program_reads::file_kind;
  program_reads made;
  made.dates = dates_in(report);
  const std::map<std::string, std::set<std::string>*> of_copy{
      {"read", &made.own}, {"built", &made.built}, {"remade", &made.remade}};
  const std::map<std::string, std::set<std::string>*> lists{{"read", &made.others},
                                                            {"tested", &made.tested},
                                                            {"listed", &made.listed},
                                                            {"server", &made.servers}};
  const std::map<std::string, program_reads::file_kind> kinds{
      {"linked", linked}, {"zip", zip}, {"script", script}, {"lines", text}};
  fs::path copy;
  fs::path start;
  for (const std::string& line : split(report, '\n')) {
    const protocol::message fields = protocol::decode(line);
    if (fields.size() < 2) continue;
    const std::string& what = fields[0];
    const fs::path path = as_source(normal_path(fields[1]));
    if (what == "listed") made.near_listed.insert(path.lexically_relative(start));
    if (what == "copy") {
      copy = path;
      start = fields.back();
    } else if (what == "missing") {
      // Python's compiled form of a module is mostly missing.
      made.missing.insert(normal_path(fields[1]).lexically_relative(start));
    } else if (what == "compiled") {
      made.compiled = path;
    } else if (what == "kept" || what == "product") {
      made.kept[path] = {what == "product", {fields.begin() + 2, fields.end()}};
    } else if (kinds.contains(what)) {
      made.origins[path] = {kinds.at(what), {fields.begin() + 2, fields.end()}};
    } else if (is_within(path, copy)) {
      if (of_copy.contains(what)) of_copy.at(what)->insert(path.lexically_relative(start));
    } else if (lists.contains(what)) {
      lists.at(what)->insert(path);
    }
  }
  if (copy.empty()) made.failure = "its plugin doesn't tell";
  return made;
}

}  // namespace

program_reads observe_reads(target_connection& connected, const manifest& plugin,
                            const cell_version& of, const fs::path& root) {
  round_outcome outcome =
      take_reads_pass(connected, plugin, of, {{protocol::age_option, milliseconds_so_far()}});
  const bool is_followed = !is_failure(outcome.status);
  if (!is_followed)
    outcome = take_reads_pass(connected, plugin, of, {{protocol::watched_option, root}});
  program_reads made = reads_in(outcome.attachments[protocol::reads_pass]);
  made.is_followed = is_followed;
  if (outcome.status != cell_status::ok)
    made.failure = outcome.detail.empty() ? name_of(outcome.status) : outcome.detail;
  return made;
}

void withhold(target_connection& connected, const manifest& plugin, const cell_version& of,
              const std::set<std::string>& files, program_reads& reads) {
  if (files.empty()) return;
  round_outcome outcome = take_reads_pass(
      connected, plugin, of,
      {{protocol::withheld_option, protocol::encode({files.begin(), files.end()})}});
  const program_reads made = reads_in(outcome.attachments[protocol::reads_pass]);
  for (const std::string& path : files) {
    if (outcome.status == cell_status::ok && !made.kept.contains(path) &&
        !made.remade.contains(path))
      continue;
    if (path.starts_with('/')) {
      reads.kept[path].is_product = true;
    } else {
      reads.made_if_missing.insert(path);
    }
  }
}

std::string first_taken(target_connection& connected, const manifest& plugin,
                        const cell_version& of, const std::vector<kernel_file>& offered) {
  if (offered.empty()) return "";
  protocol::message offer;
  for (const kernel_file& each : offered) offer.insert(offer.end(), {each.path, each.digest});
  round_outcome outcome = take_reads_pass(connected, plugin, of,
                                          {{protocol::age_option, milliseconds_so_far()},
                                           {protocol::offered_option, protocol::encode(offer)}},
                                          offered);
  const program_reads reads = reads_in(outcome.attachments[protocol::reads_pass]);
  const bool has_failed = outcome.status != cell_status::ok;
  const auto taken = std::ranges::find_if(offered, [&](const kernel_file& file) {
    // One that stands for a submodule is taken for a folder.
    return reads.own.contains(file.path) || holds_below(file.path, reads.own) ||
           (has_failed && outcome.detail.find(fs::path(file.path).filename()) != std::string::npos);
  });
  if (taken != offered.end()) return taken->path;
  return has_failed ? offered.front().path : "";
}

}  // namespace gpusweep
