#include "sdk/cuda/examination/examination.hpp"

#include <algorithm>
#include <sstream>

#include "kernel_spec/coverage.hpp"
#include "kernel_spec/stage_grid.hpp"
#include "protocol/worker.hpp"
#include "sdk/cuda/device.hpp"
#include "sdk/cuda/examination/first_run.hpp"
#include "sdk/cuda/examination/host_code_behaviour.hpp"
#include "sdk/cuda/examination/wear.hpp"
#include "sdk/jit/ptx/ptx.hpp"
#include "support/machine_fault.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// After the first run.
void find_unwritten_outputs(const rehearsal& trial, kernel_findings& found) {
  const pipeline& layout = trial.layout();
  std::map<std::size_t, coverage> doubtful;
  trial.alone().inspect([&](const output_reader& read) {
    for (std::size_t i = 0; i < layout.buffers.size(); ++i) {
      const own_buffer& each = layout.buffers[i];
      if (each.use != role::out || each.is_partial) continue;
      coverage seen(each, reader_of(read, i));
      if (seen.is_doubtful()) doubtful.emplace(i, std::move(seen));
    }
  });
  if (doubtful.empty()) return;
  trial.refresh();
  for (const auto& each : doubtful) trial.alone().clear(each.first, trial.alone().stream());
  trial.run_again();
  const grid& last = layout.stages.back().shape;
  const std::uint64_t threads =
      found.behaviour.is_host_code ? 0 : last.blocks.volume() * last.threads.volume();
  trial.alone().inspect([&](const output_reader& read) {
    for (const auto& each : doubtful) {
      const std::string note = each.second.verdict(reader_of(read, each.first), threads);
      if (note.empty()) continue;
      found.behaviour.notes.push_back(note);
      found.moves_its_bytes = false;
    }
  });
}

// Whether anything may pass from one run to the next, in an in-place buffer of at most that size.
bool keeps_state(const own_kernel& kernel, std::uint64_t most_bytes) {
  return kernel.behaviour().is_host_code ||
         std::any_of(
             kernel.code().begin(), kernel.code().end(),
             [](const compiled_program* each) { return !device_variables(each->ptx).empty(); }) ||
         std::any_of(kernel.layout().buffers.begin(), kernel.layout().buffers.end(),
                     [&](const own_buffer& each) {
                       return each.use == role::scratch ||
                              (each.use == role::inout && each.shape.bytes() <= most_bytes);
                     });
}

// Gives why the buffers of at least the rule `least` are reset, or an empty text.
std::string reason_to_reset(rehearsal& trial, const std::vector<reset_rule>& rules,
                            reset_rule& least) {
  std::string reason = find_runaway(trial);
  if (!reason.empty()) reason.insert(0, ", since otherwise ");
  if (reason.empty() && std::count(rules.begin(), rules.end(), reset_rule::if_it_matters) > 0) {
    const double cost = cost_of_fresh_contents(trial);
    if (cost != 1)
      reason = concat(", since it runs ", cost > 1 ? "faster" : "slower", " on used contents");
  }
  least = reason.empty() ? reset_rule::always : reset_rule::if_it_matters;
  // What a user has kept from being reset is used up, and would pass for remembered.
  if (!keeps_state(trial.played(), UINT64_MAX) ||
      std::count(rules.begin(), rules.end() - 1, reset_rule::never) > 0 ||
      cost_of_unseen_inputs(trial, least) < 1.1)
    return reason;
  least = reset_rule::if_remembered;
  return ", with new inputs, since it runs faster on those that it has seen";
}

void settle_resets(rehearsal& trial, kernel_findings& found) {
  const kernel_descriptor& described = trial.played().descriptor();
  for (const argument& each : described.arguments) found.resets.push_back(each.reset);
  found.resets.push_back(described.own_state);
  reset_rule least = reset_rule::always;
  std::string reason = reason_to_reset(trial, found.resets, least);
  // A solver may start from what its output holds. Where there is other state, that has shown.
  if (!keeps_state(trial.played(), UINT64_MAX) && cost_of_fresh_outputs(trial) >= 1.1) {
    reason = ", since it runs faster when it finds its own result there";
    for (std::size_t i = 0; i < described.arguments.size(); ++i) {
      if (described.arguments[i].use == role::out && found.resets[i] != reset_rule::never)
        found.resets[i] = reset_rule::always;
    }
  }
  found.behaviour.remembers = least == reset_rule::if_remembered;
  text_list names;
  for (std::size_t i = 0; i < found.resets.size(); ++i) {
    found.resets[i] = found.resets[i] >= least ? reset_rule::always : reset_rule::never;
    if (found.resets[i] == reset_rule::always)
      names.push_back(i < described.arguments.size() ? described.arguments[i].name : "the symbols");
  }
  if (!names.empty())
    found.behaviour.resets = concat("reset before each sample: ", joined(names, ", "), reason);
}

// One that can't be had says nothing against the kernel.
struct baseline_kernel {
  baseline_kernel(const cell& of_baseline, own_kernel& checked, std::uint32_t seed)
      : definition(definition_in(of_baseline.options())),
        kernel(of_baseline, definition, definition.stages,
               request_of(of_baseline, device().sm_count), 1) {
    kernel.stand_in_for(checked);
    stand.reset(new rehearsal(kernel, 0, true));
    stand->load_usual(seed);
    stand->run();
  }

  kernel_definition definition;
  own_kernel kernel;
  std::unique_ptr<rehearsal> stand;
};

}  // namespace

std::string kernel_findings::text() const {
  std::ostringstream numbers;
  numbers << behaviour.waits << ' ' << behaviour.uses_legacy_stream << ' ' << behaviour.remembers
          << ' ' << behaviour.period << ' ' << moves_its_bytes;
  for (const reset_rule each : resets) numbers << ' ' << static_cast<int>(each);
  protocol::message fields = {numbers.str(), behaviour.resets, behaviour.doubt};
  fields.insert(fields.end(), behaviour.notes.begin(), behaviour.notes.end());
  return protocol::encode(fields);
}

kernel_findings kernel_findings::from(const std::string& text) {
  const protocol::message fields = protocol::decode(text.substr(0, text.rfind('\n')));
  kernel_findings made;
  std::istringstream numbers(fields.at(0));
  numbers >> made.behaviour.waits >> made.behaviour.uses_legacy_stream >>
      made.behaviour.remembers >> made.behaviour.period >> made.moves_its_bytes;
  for (int rule = 0; numbers >> rule;) made.resets.push_back(static_cast<reset_rule>(rule));
  made.behaviour.resets = fields.at(1);
  made.behaviour.doubt = fields.at(2);
  made.behaviour.notes.assign(fields.begin() + 3, fields.end());
  return made;
}

kernel_findings find_behaviour(rehearsal& trial, bool is_timed) {
  kernel_findings found;
  found.behaviour = trial.played().behaviour();
  trial.load_usual(0);
  take_first_run(trial);
  find_unwritten_outputs(trial, found);
  if (found.behaviour.is_host_code) observe_host_code(trial, found.behaviour);
  if (found.behaviour.is_host_code && is_timed && learns_single_values(trial)) {
    throw unsupported(
        "the function keeps results for the whole numbers that it has met, so its work can't be "
        "timed; give that input a `range` as wide as its real data's, or `reset: false` if a full "
        "table is what you mean to time");
  }
  // A counter is small.
  const rhythm beat = is_timed && keeps_state(trial.played(), 4096)
                          ? find_rhythm(trial, found.behaviour)
                          : rhythm{1, false};
  found.behaviour.period = beat.period;
  found.behaviour.waits = found.behaviour.waits || beat.waits;
  if (beat.period > 1) {
    found.behaviour.notes.push_back(concat("some runs in every ", beat.period,
                                           " cost more, so each sample is the mean of that many"));
  }
  settle_resets(trial, found);
  return found;
}

audit_settings audit_settings_for(const cell& cell, const own_kernel& kernel, const recorder& out) {
  const settings& options = cell.options();
  audit_settings made;
  made.seed = static_cast<std::uint32_t>(options.count_or("seed", 0));
  made.check = kernel.check();
  made.launching_us = options.has("trial") ? 1000 : 15000;
  made.skews_warps = !options.has("trial");
  made.most_us = static_cast<double>(options.count_or("timeout_ns", UINT64_MAX)) / 1e3 / 4;
  if (!options.has(protocol::avoided_option)) return made;
  made.announce = [&out](const std::string& step) { out.fact(protocol::risk_fact, step); };
  std::istringstream steps(options.text(protocol::avoided_option));
  for (std::string step; std::getline(steps, step);) made.avoided.insert(step);
  return made;
}

audit_report audit_against_baseline(const cell& cell, own_kernel& kernel, const recorder& out) {
  const audit_settings settings = audit_settings_for(cell, kernel, out);
  reference_source source;
  source.name = cell.options().text(protocol::baseline);
  source.check = kernel.check();
  source.is_baseline = true;
  const sdk::cell of_baseline = cell.of_kernel(protocol::baseline);
  std::string step = "running";
  for (const auto& each : of_baseline.all()) step += concat(' ', each.first, '=', each.second);
  std::string obstacle = settings.avoided.count(step) > 0 ? "it fails" : "";
  std::unique_ptr<baseline_kernel> other;
  out.fact(protocol::risk_fact, step);
  try {
    if (obstacle.empty()) other.reset(new baseline_kernel(of_baseline, kernel, settings.seed));
  } catch (const machine_fault&) {
    throw;
  } catch (const std::exception& error) {
    GPUSWEEP_CUDA(cudaDeviceSynchronize());  // after a fault, only another process can go on
    obstacle = error.what();
  }
  out.fact(protocol::risk_fact, "");
  rehearsal trial(kernel, 0);
  if (other) source.stand = other->stand.get();
  audit_report report = audit(trial, other ? &source : nullptr, settings);
  if (!other) throw unsupported(concat(source.name, " can't run beside it: ", obstacle));
  return report;
}

}  // namespace sdk
}  // namespace gpusweep
