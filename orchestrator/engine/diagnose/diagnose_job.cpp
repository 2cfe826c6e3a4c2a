#include "engine/diagnose/diagnose_job.hpp"

#include <fmt/format.h>
#include <unordered_map>

#include "analysis/parts.hpp"
#include "analysis/trace/trace_excerpt.hpp"
#include "base/uuid.hpp"
#include "exchange/run_builder.hpp"
#include "exchange/traces/own_records.hpp"
#include "model/secrets/masked_names.hpp"
#include "model/secrets/secrets.hpp"
#include "store/database.hpp"
#include "store/merge.hpp"
#include "store/reading/run_lookup.hpp"
#include "support/part_name.hpp"

namespace gpusweep {
namespace {

constexpr std::size_t most_stored_events = 20'000;
constexpr std::size_t most_stored_kernels = 100;

// Kernels get the names that `trace: true` gives them, and no text keeps a secret.
void settle_names(trace& recorded) {
  std::array<std::unordered_map<const std::string*, interned_text>, 2> known;
  const auto settled = [&](interned_text name, bool is_kernel) {
    const auto [found, is_new] = known.at(is_kernel ? 1 : 0).try_emplace(&name.text());
    if (is_new) found->second = masked(is_kernel ? sdk::part_name_of(name.text()) : name.text());
    return found->second;
  };
  for (trace_event& each : recorded.events) {
    each.name = settled(each.name, each.kind == event_kind::kernel);
    if (!each.place.empty()) each.place = settled(each.place, false);
  }
}

// Only a frame's time decides, since all else grows with the length of the recording.
void add_figures(cell_record& cell, const diagnosis& found) {
  const auto add = [&](const metric& measured, double value) {
    run_builder::add_sample(cell, measured, 1, value);
  };
  const auto add_count = [&](const std::string& name, std::int64_t count) {
    add({name, "count", direction::neither}, static_cast<double>(count));
  };
  if (found.frames > 0)
    add(time_metric("frame_time"), found.in_frames.total_us() / static_cast<double>(found.frames));
  add_count("frames", found.frames);
  add(time_metric("wall_time", false), found.whole.total_us());
  for (const std::string& share : all_names<time_share>())
    add(time_metric(share + "_time", false), found.whole[*find_named<time_share>(share)]);
  std::int64_t launches = 0;
  double time_us = 0;
  for (const kernel_total& each : found.kernels) {
    launches += each.launches;
    time_us += each.time_us;
  }
  add(time_metric("traced_time", false), time_us);
  add_count("launches", launches);
  for (const kernel_total& each :
       std::span(found.kernels).first(std::min(found.kernels.size(), most_stored_kernels))) {
    add(time_metric(fmt::format("{}:{}", summed_time_metric, each.name), false), each.time_us);
    add_count("launches:" + each.name, each.launches);
  }
}

}  // namespace

run_record run_of_diagnosis(const trace_file& read, const diagnosed_trace& diagnosed,
                            const std::string& source, const import_settings& settings) {
  run_builder builder(settings, "trace", sampling::one_process);
  run_record& run = builder.record();
  run.info.device = fact_or_empty(read.facts, "device");
  // It is a new run of today, so that `latest` is the one that was diagnosed last.
  run.info.uuid = random_uuid();
  run.environment = read.facts;
  if (!read.started_at.empty()) run.environment["traced_at"] = read.started_at;
  cell_record& cell = builder.cell_for(settings.experiment, {});
  run.experiments.front().description = source;
  cell.detail = join(diagnosed.found.notes, " ");
  cell.attachments = {attachment_of(diagnosed.found.findings)};
  if (diagnosed.found.has_trace) {
    add_figures(cell, diagnosed.found);
    cell.attachments.push_back(
        {timeline_pass, 1,
         protocol::text_of(excerpt_of(read.recorded, diagnosed.main_part, most_stored_events))});
  } else {
    run_builder::add_sample(cell, time_metric("wall_time", false), 1,
                            static_cast<double>(read.end_ns) / 1e3);
  }
  mask_names(run);
  return builder.finish(settings.now);
}

diagnosed_trace diagnosis_of(trace_file& read) {
  settle_names(read.recorded);
  diagnosed_trace diagnosed = diagnose(read.recorded, read.end_ns, read.facts);
  if (read.left_out > 0) {
    diagnosed.found.notes.push_back(
        fmt::format("Only the first {} events were read, and {} later ones were left out. Record a "
                    "shorter stretch to see another part.",
                    read.recorded.events.size(), read.left_out));
  }
  if (!read.recorded.failure.empty()) diagnosed.found.notes.push_back(read.recorded.failure);
  return diagnosed;
}

finished_diagnosis diagnose_file(const std::filesystem::path& file, import_settings settings) {
  if (settings.experiment.empty())
    settings.experiment = (file.extension() == ".gz" ? file.stem() : file).stem();
  trace_file read = read_trace_file(file);
  diagnosed_trace diagnosed = diagnosis_of(read);
  const std::string source =
      masked(fmt::format("{}, a trace of {}", file.filename().string(), read.tool));
  run_record run = run_of_diagnosis(read, diagnosed, source, settings);
  return {std::move(diagnosed.found), source, std::move(run)};
}

void keep_only_findings(round_outcome& of_pass, const fact_map& of_device) {
  const auto records = of_pass.attachments.extract(protocol::recording_pass);
  if (!records) return;
  own_recording recorded = read_own_records(records.mapped());
  if (recorded.end != protocol::execution_end::succeeded) {
    of_pass.status = cell_status::unsupported;
    of_pass.detail = "under the tracer, the program " + masked_output(recorded.failure);
    return;
  }
  recorded.file.facts = of_device;
  const attachment kept = attachment_of(diagnosis_of(recorded.file).found.findings);
  if (!kept.data.empty()) of_pass.attachments[kept.name] = kept.data;
}

std::int64_t store_diagnosis(const std::filesystem::path& database, run_record run) {
  connection db = open_for_writing(database);
  const std::string uuid = run.info.uuid;
  db.write([&] { merge_run(db, std::move(run)); });
  return run_with_uuid(db, uuid).value_or(0);
}

}  // namespace gpusweep
