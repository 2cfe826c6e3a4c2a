#include "engine/capture/capture_job.hpp"

#include <fmt/format.h>

#include "base/system/files.hpp"
#include "engine/capture/replays.hpp"
#include "engine/diagnose/program_runs.hpp"
#include "engine/target_programs.hpp"
#include "model/readable.hpp"
#include "model/secrets/secrets.hpp"
#include "protocol/worker.hpp"
#include "support/mangled_names.hpp"

namespace gpusweep {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr std::uint64_t first_window = std::uint64_t{1} << 20U;

void add_note(std::string& to, const std::string& note) {
  to += (to.empty() || note.empty() ? "" : "; ") + note;
}

bool is_near(double time_us, double other_us) {
  return std::abs(time_us - other_us) <= std::max(0.05 * other_us, 1.0);
}

std::string wanted_text(const std::vector<chosen_kernel>& kernels) {
  std::string text;
  for (const chosen_kernel& kernel : kernels) {
    for (const chosen_launch& each : kernel.launches) {
      text +=
          protocol::encode({kernel.entry, std::to_string(each.blocks), std::to_string(each.threads),
                            std::to_string(each.earlier), std::to_string(each.time_ns)});
    }
  }
  return text;
}

traced_launches trace_launches(program_runs& runs, const diagnosed_program& program,
                               const capture_settings& settings) {
  const std::string records =
      runs.execute({{protocol::recording_option, "trace"}}, settings.duration);
  const own_recording recorded = read_own_records(records);
  if (recorded.end == protocol::execution_end::never_started)
    throw input_error(fmt::format("{} can't be started: {}", program.source, recorded.failure));
  traced_launches traced = launches_in(records);
  const std::string failure = recorded.failure.empty() ? "" : masked_output(recorded.failure);
  if (traced.all.empty() && !recorded.refusal.empty())
    throw environment_error("a capture needs CUPTI, but " + recorded.refusal);
  if (traced.all.empty())
    throw input_error(fmt::format("{} launched no kernel{}{}", program.source,
                                  failure.empty() ? "" : ": it ", failure));
  if (!failure.empty()) settings.notify("the program " + failure);
  return traced;
}

class capture_job {
 public:
  capture_job(program_runs& runs, replays& replayed, const capture_settings& settings)
      : runs_(&runs),
        replays_(&replayed),
        settings_(&settings),
        folder_(settings.folder),
        sources_(settings.program) {}

  std::vector<capture_row> take(const chosen_kernel& kernel) {
    const std::string name = name_for(kernel.entry);
    settings_->notify("replaying " + name);
    std::vector<capture_row> rows;
    taken_launches taken;
    for (const chosen_launch& each : kernel.launches) {
      capture_row& row = rows.emplace_back(capture_row{name, kernel.share, each});
      std::optional<taken_launches> one = proven_launch(next_line_++, row.note);
      if (!one) continue;
      one->kernel.launches[0].time_ns = static_cast<std::uint64_t>(each.time_ns);
      row.bytes = one->bytes();
      add_launch(std::move(*one), taken);
      row.number = std::ssize(taken.kernel.launches);
    }
    if (kernel.sizes_left_out > 0)
      add_note(rows.back().note,
               fmt::format("{} further sizes are left out", kernel.sizes_left_out));
    if (taken.kernel.launches.empty()) return rows;
    folder_.write(name, taken, true);
    taken.data.clear();
    write_experiment(name, taken.kernel, rows);
    return rows;
  }

  void finish() const { folder_.drop_unused_data(); }

 private:
  std::string name_for(const std::string& entry) {
    std::string bare = sdk::function_name(entry).bare.substr(0, 60);
    std::ranges::replace_if(bare, [](char c) { return !is_plain({&c, 1}, "_"); }, '_');
    std::string name = bare;
    for (int i = 2; !names_.insert(fold(name)).second; ++i) name = fmt::format("{}_{}", bare, i);
    return name;
  }

  fact_map cut_launch(std::size_t line, std::uint64_t window) {
    fact_map all;
    for (auto& [name, bytes] : runs_->ask({{protocol::cut_launch_option, std::to_string(line)},
                                           {protocol::cut_window_option, std::to_string(window)}}))
      all[name.substr(name.find('/') + 1)] = std::move(bytes);
    return all;
  }

  // The window grows until the replay gives the program's outputs. At last it takes all.
  std::optional<taken_launches> proven_launch(std::size_t line, std::string& failure) {
    std::uint64_t last_bytes = 0;
    for (std::uint64_t window = first_window;;) {
      fact_map attachments = cut_launch(line, window);
      if (attachments.contains(protocol::refusal_attachment)) {
        failure = attachments.at(protocol::refusal_attachment);
        return std::nullopt;
      }
      taken_launches one = launch_in(std::move(attachments));
      const bool has_grown = std::exchange(last_bytes, one.bytes()) != one.bytes();
      const bool is_new = has_grown || failure.empty() ||
                          (window == 0 && one.kernel.launches[0].regions.size() != last_regions_);
      last_regions_ = one.kernel.launches[0].regions.size();
      if (is_new) failure = replays_->find_roles(one);
      if (failure.empty()) return one;
      if (window == 0) break;
      window = has_grown ? 4 * window : 0;
    }
    failure.insert(0, "its replay isn't what the program did: ");
    return std::nullopt;
  }

  // Gives the first failure, or nothing.
  std::string replay_all(const fs::path& path, const std::string& text,
                         std::vector<capture_row>& rows) {
    for (capture_row& row : rows) {
      if (!row.number) continue;
      const replays::replay found =
          replays_->of_launch(path, text, static_cast<std::size_t>(*row.number), false);
      row.status =
          found.doubt.empty() ? capture_row::outcome::verified : capture_row::outcome::unverified;
      if (!found.failure.empty()) row.status = capture_row::outcome::failed;
      row.replay_us = found.time_us;
      add_note(row.note, found.failure + found.doubt);
      if (!found.failure.empty() && text.find("\n    source:") != std::string::npos)
        return found.failure;
    }
    return "";
  }

  std::string why_time_differs(const fs::path& path, const std::string& text,
                               const capture_row& row, const protocol::captured_launch& launch) {
    const double in_program_us = static_cast<double>(row.chosen.time_ns) / 1e3;
    if (!row.number || !row.replay_us || is_near(*row.replay_us, in_program_us)) return "";
    if (!row.chosen.runs_alone) return "in the program it shared the device with other kernels";
    if (std::ranges::any_of(launch.regions, &protocol::captured_region::is_on_host))
      return "in the program it could reach managed or mapped memory; try those values of `memory`";
    const auto number = static_cast<std::size_t>(*row.number);
    if (*row.replay_us > in_program_us) {
      const std::string own_text = folder_.kernels_text(row.kernel, nullptr);
      const auto own_us = row.source.empty()
                              ? row.replay_us
                              : replays_->of_launch(path, own_text, number, false).time_us;
      if (own_us && !is_near(*own_us, *row.replay_us))
        return "it is built otherwise than in the program, whose code takes " +
               readable(*own_us, "us");
      return "the program's own code is as slow, so an earlier kernel may have left its inputs in "
             "the cache";
    }
    const auto cold_us = replays_->of_launch(path, text, number, true).time_us;
    if (!cold_us || (*cold_us < in_program_us && !is_near(*cold_us, in_program_us)))
      return "the replay is faster, even with a cold cache, and no cause is known";
    return fmt::format("in the program its cache was {}cold: with `cache: cold` it takes {}",
                       is_near(*cold_us, in_program_us) ? "" : "partly ", readable(*cold_us, "us"));
  }

  // With the first source that gives the program's outputs, or else with the program's own code.
  std::string proven_text(const std::string& name, const std::string& entry,
                          std::vector<capture_row>& rows) {
    const fs::path path = folder_.experiment_path(name);
    std::string lack;
    for (const kernel_source& each : sources_.sources_of(entry)) {
      std::string text = folder_.kernels_text(name, &each);
      std::vector<capture_row> tried = rows;
      std::string failure;
      try {
        failure = replay_all(path, text, tried);
      } catch (const input_error& error) {
        failure = error.what();
      }
      const std::string file = fs::relative(each.file);
      if (lack.empty())
        lack = fmt::format("it isn't built from {}, since that gives: {}", file, failure);
      if (!failure.empty()) continue;
      rows = std::move(tried);
      for (capture_row& row : rows) row.source = file;
      return text;
    }
    std::string text = folder_.kernels_text(name, nullptr);
    replay_all(path, text, rows);
    add_note(rows.front().note, lack);
    return text;
  }

  void write_experiment(const std::string& name, const protocol::capture& kernel,
                        std::vector<capture_row>& rows) {
    const fs::path path = folder_.experiment_path(name);
    const std::string text = proven_text(name, kernel.entry, rows);
    std::string head = fmt::format("# {:.300}\n", sdk::demangled(kernel.entry));
    std::vector<std::string> numbers;
    for (capture_row& row : rows) {
      if (!row.number) continue;
      add_note(row.note, why_time_differs(path, text, row, kernel.launches.at(numbers.size())));
      numbers.push_back(std::to_string(*row.number));
      head += fmt::format("# Launch {} has {} blocks of {} threads, and took {} in the program.\n",
                          *row.number, row.chosen.blocks, row.chosen.threads,
                          readable(static_cast<double>(row.chosen.time_ns) / 1e3, "us"));
    }
    if (fs::exists(path)) {
      add_note(rows.front().note, path.string() + " is kept as it was");
      return;
    }
    write_whole(path, fmt::format("{}{}matrix: {{kernel: {}, launch: [{}]}}\n", head, text, name,
                                  join(numbers, ", ")));
  }

  program_runs* runs_;
  replays* replays_;
  const capture_settings* settings_;
  capture_folder folder_;
  source_finder sources_;
  std::set<std::string> names_;
  std::size_t next_line_ = 0;
  std::size_t last_regions_ = 0;
};

}  // namespace

std::vector<capture_row> capture_program(const diagnosed_program& program, const target& where,
                                         const plugin_catalog& plugins,
                                         const capture_settings& settings) {
  const std::vector<manifest_ptr> needed{program.plugin, plugins.named("throughput")};
  target_connection connected(where, programs_of(where, needed), {std::nullopt, settings.notify},
                              [](const fact_map& /*device*/) {});
  program_runs runs(connected, program.plugin, program.which, program.measure);
  settings.notify(fmt::format("running {} on {} twice: to see its launches, and to take some",
                              program.name, where.name));
  const std::vector<chosen_kernel> kernels =
      choose_launches(trace_launches(runs, program, settings), settings.pattern, settings.launch);
  // Taking a launch holds the program up.
  runs.execute({{protocol::recording_option, "capture"},
                {protocol::wanted_launches_option, wanted_text(kernels)}},
               settings.duration ? std::optional(2 * *settings.duration + 5s) : std::nullopt);
  replays replayed(connected, plugins);
  capture_job job(runs, replayed, settings);
  std::vector<capture_row> rows;
  for (const chosen_kernel& each : kernels)
    std::ranges::move(job.take(each), std::back_inserter(rows));
  job.finish();
  connected.close();
  return rows;
}

}  // namespace gpusweep
