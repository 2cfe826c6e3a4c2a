#include "engine/program_reads.hpp"

#include "base/paths.hpp"
#include "engine/file_kinds.hpp"
#include "protocol/launcher.hpp"
#include "protocol/worker.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;

// The build and the program share one request, and each file that they open stops them.
constexpr int timeout_stretch = 3;

// Python doesn't open a module whose compiled form is up to date.
fs::path as_source(const fs::path& path) {
  if (path.parent_path().filename() != "__pycache__") return path;
  return path.parent_path().parent_path() / (bare_name(path) + ".py");
}

program_reads reads_in(const std::string& report) {
  program_reads made;
  fs::path copy;
  fs::path start;
  for (const std::string& line : split(report, '\n')) {
    const protocol::message fields = protocol::decode(line);
    if (fields.size() == 3 && fields[0] == "copy") {
      copy = fields[1];
      start = fields[2];
    } else if (fields.size() == 2 && fields[0] == "compiled") {
      made.compiled = fields[1];
    } else if (fields.size() == 2) {
      const fs::path path = as_source(normal_path(fields[1]));
      if (!is_within(path, copy)) {
        made.others.insert(path);
      } else {
        auto& paths = fields[0] == "remade" ? made.remade : made.own;
        (fields[0] == "built" ? made.built : paths).insert(path.lexically_relative(start));
      }
    }
  }
  if (copy.empty()) made.failure = "its plugin doesn't tell";
  return made;
}

}  // namespace

program_reads observe_reads(target_connection& connected, const manifest& plugin,
                            const cell_version& of, const fs::path& root) {
  pass reads;
  reads.name = protocol::reads_pass;
  measure_settings settings = of.of->info.measure;
  settings.timeout *= timeout_stretch;
  cell_request asked{&plugin, &settings, &of.which, 1, 0, &reads};
  round_outcome outcome = connected.measure(asked);
  if (is_failure(outcome.status)) {
    const fact_map options{{protocol::watched_option, root}};
    asked.memos = &options;
    outcome = connected.measure(asked);
  }
  if (outcome.status == cell_status::ok) return reads_in(outcome.attachments[protocol::reads_pass]);
  return {{}, {}, {}, {}, "", outcome.detail.empty() ? name_of(outcome.status) : outcome.detail};
}

}  // namespace gpusweep
