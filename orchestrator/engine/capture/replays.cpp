#include "engine/capture/replays.hpp"

#include <fmt/format.h>

#include "analysis/statistics.hpp"
#include "base/system/files.hpp"
#include "protocol/worker.hpp"

namespace gpusweep {

using namespace std::chrono_literals;

const experiment& replays::parsed(const std::filesystem::path& path, const std::string& text,
                                  const std::string& axes) {
  const std::string whole =
      fmt::format("{}matrix: {{kernel: {}, {}}}\n", text, path.stem().string(), axes);
  experiment& made = experiments_.emplace_back(parse_experiments(whole, path, *plugins_).at(0));
  made.info.measure.sampling = {5, 30, 20ms, false};
  return made;
}

round_outcome replays::measure(const experiment& which, const fact_map& options,
                               const pass* later) {
  cell_request asked{which.plugin.get(), &which.info.measure, &which.cells.at(0), 1, 0, later};
  asked.memos = &options;
  return connected_->measure(asked);
}

std::string replays::find_roles(taken_launches& one) {
  const scratch_directory scratch;
  const capture_folder folder(scratch.path());
  taken_launches named;
  add_launch(one, named);
  folder.write("launch", named, false);
  const round_outcome outcome = measure(
      parsed(folder.experiment_path("launch"), folder.kernels_text("launch", nullptr), "launch: 1"),
      {{protocol::capture_roles_option, "true"}}, nullptr);
  if (!outcome.facts.contains(protocol::capture_roles_option)) return outcome.detail;
  give_roles(one, outcome.attachments);
  return "";
}

replays::replay replays::of_launch(const std::filesystem::path& path, const std::string& text,
                                   std::size_t number, bool is_cold) {
  const experiment& which =
      parsed(path, text, fmt::format("launch: {}, cache: {}", number, is_cold ? "cold" : "warm"));
  const round_outcome timed = measure(which, {}, nullptr);
  if (timed.status != cell_status::ok)
    return {timed.detail.empty() ? name_of(timed.status) : timed.detail, "", {}};
  fact_map memos = timed.facts;
  std::erase_if(memos,
                [](const auto& each) { return !each.first.starts_with(protocol::memo_prefix); });
  const auto& passes = all_passes();
  const round_outcome traced =
      measure(which, memos, &*std::ranges::find(passes, "trace", &pass::name));
  const auto times = traced.samples.find("traced_time");
  return {"", timed.verified ? "" : timed.detail,
          times != traced.samples.end() ? std::optional(median(times->second)) : std::nullopt};
}

}  // namespace gpusweep
