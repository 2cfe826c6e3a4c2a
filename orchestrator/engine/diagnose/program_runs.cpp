#include "engine/diagnose/program_runs.hpp"

#include <fmt/format.h>

#include "base/quantity.hpp"
#include "base/system/interrupt.hpp"
#include "protocol/worker.hpp"

namespace gpusweep {
namespace {

using namespace std::chrono_literals;
using protocol::change;

bool has_what_if(const manifest& plugin) {
  const parameter* found = plugin.find_parameter(protocol::what_if_parameter);
  return found != nullptr && !found->is_own;
}

// One side of the trials.
struct tried_cell {
  cell which;
  fact_map options{{protocol::working_time_option, "true"}};
  change_trial trial{};  // NOLINT(readability-redundant-member-init): so it may be left out
  std::vector<double> wall_us{};     // NOLINT(readability-redundant-member-init): likewise
  std::vector<double> working_us{};  // NOLINT(readability-redundant-member-init): likewise

  [[nodiscard]] bool is_ok() const { return trial.status == cell_status::ok; }

  void take(const round_outcome& outcome) {
    trial.status = outcome.status;
    trial.detail =
        outcome.status == cell_status::timeout ? "the program didn't end in time" : outcome.detail;
    trial.is_verified = outcome.verified;
    if (!is_ok()) return;
    wall_us.push_back(outcome.samples.at("wall_time").back());
    for (const auto& [name, value] : outcome.facts) {
      if (name.starts_with(protocol::memo_prefix)) options[name] = value;
      if (name == protocol::working_time_fact) working_us.push_back(parse_real(value));
    }
  }
};

change_trial held_against(const tried_cell& as_written, const tried_cell& changed) {
  change_trial made = changed.trial;
  if (changed.is_ok() && !as_written.is_ok()) {
    made.status = cell_status::error;
    made.detail = "when it ran again as it is written, " + as_written.trial.detail;
  }
  const bool has_working_times = as_written.working_us.size() == as_written.wall_us.size() &&
                                 changed.working_us.size() == changed.wall_us.size();
  made.as_written_us = has_working_times ? as_written.working_us : as_written.wall_us;
  made.changed_us = has_working_times ? changed.working_us : changed.wall_us;
  return made;
}

cell with_change(const manifest& plugin, const cell& which, change changed) {
  std::vector<setting_ptr> settings = which.settings;
  settings.push_back(
      plugin.parameter_named(protocol::what_if_parameter).parse(name_of_change(changed)));
  return make_cell(plugin, settings);
}

}  // namespace

bool is_as_written(const cell& which) {
  const setting* changed = which.find(protocol::what_if_parameter);
  return changed == nullptr || changed->text == name_of_change(change::as_written);
}

program_runs::program_runs(target_connection& connected, manifest_ptr plugin, cell which,
                           measure_settings settings)
    : connected_(&connected),
      plugin_(std::move(plugin)),
      which_(std::move(which)),
      settings_(std::move(settings)) {
  settings_.sampling = {1, 1, 0ns, false};
}

bool program_runs::can_change() const {
  return has_what_if(*plugin_) && is_as_written(which_);
}

fact_map program_runs::ask(const fact_map& options) {
  const pass recording{.name = protocol::recording_pass, .description = "", .gives = ""};
  // The last step reads debug information, which may be gigabytes.
  measure_settings settings = settings_;
  settings.timeout = std::max<std::chrono::nanoseconds>(settings.timeout, 10min);
  cell_request asked{plugin_.get(), &settings, &which_, 1, 0, &recording};
  asked.memos = &options;
  round_outcome outcome = connected_->measure(asked);
  if (outcome.status == cell_status::ok) return std::move(outcome.attachments);
  throw environment_error("the program can't be recorded: " + outcome.detail);
}

std::string program_runs::execute(const fact_map& options,
                                  std::optional<std::chrono::nanoseconds> longest) {
  const stop_request ctrl_c;
  fact_map attachments = ask(options);
  const auto start = std::chrono::steady_clock::now();
  while (attachments[protocol::recording_pass].empty()) {
    const bool is_over = longest && std::chrono::steady_clock::now() - start >= *longest;
    attachments =
        ask({{protocol::recording_option, is_over || stop_request::has_come() ? "stop" : "wait"}});
  }
  return std::move(attachments[protocol::recording_pass]);
}

own_recording program_runs::record(instrument under,
                                   std::optional<std::chrono::nanoseconds> longest) {
  return read_own_records(execute(
      {{protocol::recording_option, under == instrument::trace ? "trace" : "calls"}}, longest));
}

std::size_t program_runs::executions_for(std::size_t changes, int rounds) {
  return 2 * changes + 1 + (changes + 1) * static_cast<std::size_t>(rounds);
}

int program_runs::usual_rounds_for(std::size_t changes) {
  return std::clamp(20 / static_cast<int>(changes + 1), 4, 8);
}

std::vector<change_trial> program_runs::try_changes(const std::vector<change>& changes, int rounds,
                                                    std::chrono::nanoseconds length) {
  // A change's first round has four executions, of which three read all that is copied back.
  measure_settings settings = settings_;
  settings.timeout = std::max(
      settings.timeout,
      std::chrono::nanoseconds(1min + std::chrono::ceil<std::chrono::seconds>(20 * length)));
  std::vector<tried_cell> all;
  for (const change each : changes) {
    all.push_back({with_change(*plugin_, which_, each)});
    all.back().trial.changed = each;
  }
  all.push_back({which_});
  const std::span<const tried_cell> changed = std::span(all).first(changes.size());
  for (int round = 1; round <= rounds; ++round) {
    for (std::size_t i = 0; i < all.size(); ++i) {
      tried_cell& next = all[(i + static_cast<std::size_t>(round) - 1) % all.size()];
      if (!next.is_ok() || !all.back().is_ok() || std::ranges::none_of(changed, &tried_cell::is_ok))
        continue;
      cell_request asked{plugin_.get(), &settings, &next.which, round, 0};
      asked.memos = &next.options;
      next.take(connected_->measure(asked));
    }
  }
  return transformed(changed, [&](const auto& each) { return held_against(all.back(), each); });
}

}  // namespace gpusweep
