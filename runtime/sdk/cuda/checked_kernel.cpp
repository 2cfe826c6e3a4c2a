// An own kernel with its `check`, and with what a rehearsal shows of it.
#include <algorithm>

#include "kernel_spec/coverage.hpp"
#include "kernel_spec/expected_output.hpp"
#include "kernel_spec/stage_grid.hpp"
#include "sdk/cuda/device.hpp"
#include "sdk/cuda/first_run.hpp"
#include "sdk/cuda/host_code_habits.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// Runs a kernel on buffers of its own, and gives its outputs to `inspect`.
void run_alone(const own_kernel& kernel, std::size_t lane, const verification_pass& pass,
               bool clears, const std::function<void(const output_reader&)>& inspect) {
  const rehearsal trial(kernel, lane, pass.seed,
                        kernel.is_on_host() ? memory_mode::zero_copy : memory_mode::device);
  for (unsigned i = 0; i < pass.runs; ++i) trial.run(clears);
  trial.alone().inspect(inspect);
}

class checked_kernel : public own_kernel {
 public:
  checked_kernel(const cell& cell, const kernel_definition& definition, std::size_t lanes)
      : own_kernel(cell, definition, definition.stages, request_of(cell, device().sm_count), lanes),
        spare_lane_(lanes) {
    if (is_on_host())
      throw unsupported("a function with `on_host` can check another, but isn't timed");
    if (!check().against.empty()) load_reference(cell, definition);
    const rehearsal trial(*this, 0, 0);
    take_first_run(*this, trial);
    find_unwritten_outputs(trial);
    if (habits().is_host_code) observe_host_code(trial, known_habits());
    settle_resets(trial);
  }

  // A file holds the outputs of one run. Once the kernel has matched it, its own plain runs tell
  // what several must give.
  output_judge judge(const verification_pass& pass, bool clears) const override {
    if (check().empty()) return own_kernel::judge(pass, clears);
    if (!reference_ && !matches_files_) compare_with_files(pass);
    matches_files_ = true;

    const own_kernel& source = reference_ ? *reference_ : static_cast<const own_kernel&>(*this);
    const auto expected = std::make_shared<std::map<std::size_t, expected_output>>();
    run_alone(source, reference_ ? 0 : spare_lane_, pass, clears, [&](const output_reader& read) {
      for (const own_buffer& each : source.layout().buffers) {
        const own_buffer* own = layout().find(each.name);
        if (own == nullptr || !is_compared(*own) || !is_output(each.use)) continue;
        expected->emplace(layout().position_of(*own),
                          expected_output(each, reader_of(read, source.layout().position_of(each)),
                                          origin_, check(), pass));
      }
    });
    return
        [this, expected](const std::vector<pattern_tile>& /*before*/, const output_reader& read) {
          for (const auto& each : *expected)
            each.second.require_in(layout().buffers[each.first], reader_of(read, each.first));
        };
  }

  bool is_verified() const override { return !check().empty(); }

 private:
  void load_reference(const cell& cell, const kernel_definition& definition) {
    origin_ = check().against.back().name;
    try {
      reference_.reset(new own_kernel(cell, definition, check().against, reference_request(), 1));
    } catch (const unsupported& limit) {
      throw unsupported(concat("for ", origin_, ", which checks it, ", limit.what()));
    }
    reference_->align_with(*this);
    const text_list& warnings = reference_->habits().notes;
    known_habits().notes.insert(known_habits().notes.end(), warnings.begin(), warnings.end());
  }

  // After the first run.
  void find_unwritten_outputs(const rehearsal& trial) {
    std::map<std::size_t, coverage> doubtful;
    trial.alone().inspect([&](const output_reader& read) {
      for (std::size_t i = 0; i < layout().buffers.size(); ++i) {
        const own_buffer& each = layout().buffers[i];
        if (each.use != role::out || each.is_partial) continue;
        coverage found(each, reader_of(read, i));
        if (found.is_doubtful()) doubtful.emplace(i, std::move(found));
      }
    });
    if (doubtful.empty()) return;
    trial.refresh();
    for (const auto& each : doubtful) trial.alone().clear(each.first, trial.alone().stream());
    trial.run();
    const grid& last = layout().stages.back().shape;
    const std::uint64_t threads =
        habits().is_host_code ? 0 : last.blocks.volume() * last.threads.volume();
    trial.alone().inspect([&](const output_reader& read) {
      for (const auto& each : doubtful) {
        const std::string note = each.second.verdict(reader_of(read, each.first), threads);
        if (note.empty()) continue;
        known_habits().notes.push_back(note);
        // No bandwidth rather than a wrong one.
        if (layout().assumes_bytes) adjustable_descriptor().bytes = 0;
      }
    });
  }

  text_list names_with(reset_rule rule) const {
    text_list names;
    for (const argument& each : descriptor().arguments) {
      if (each.reset == rule) names.push_back(each.name);
    }
    if (descriptor().own_state == rule) names.emplace_back("the symbols");
    return names;
  }

  void settle_resets(const rehearsal& trial) {
    const double cost =
        names_with(reset_rule::if_it_matters).empty() ? 1 : trial.cost_of_fresh_contents();
    const auto settle = [cost](reset_rule& rule) {
      if (rule == reset_rule::if_it_matters)
        rule = cost == 1 ? reset_rule::never : reset_rule::always;
    };
    for (argument& each : adjustable_descriptor().arguments) settle(each.reset);
    settle(adjustable_descriptor().own_state);
    if (names_with(reset_rule::always).empty()) return;
    std::string& resets = known_habits().resets;
    resets = "reset before each sample: " + joined(names_with(reset_rule::always), ", ");
    if (cost != 1)
      resets += concat(", since it runs ", cost > 1 ? "faster" : "slower", " on used contents");
  }

  bool is_compared(const own_buffer& buffer) const {
    if (reference_) return is_output(buffer.use);
    return std::any_of(check().files.begin(), check().files.end(),
                       [&](const expected_file& each) { return each.argument == buffer.name; });
  }

  void compare_with_files(verification_pass pass) const {
    pass.runs = 1;
    run_alone(*this, spare_lane_, pass, false, [&](const output_reader& read) {
      for (const expected_file& each : check().files) {
        const own_buffer& output = *layout().find(each.argument);
        expected_in_file(output, each.path, scope(), check())
            .require_in(output, reader_of(read, layout().position_of(output)));
      }
    });
  }

  std::size_t spare_lane_;
  std::unique_ptr<own_kernel> reference_;
  std::string origin_ = "its plain launch";
  mutable bool matches_files_ = false;
};

}  // namespace

std::unique_ptr<subject> make_own_subject(const cell& cell, std::size_t lanes) {
  return std::unique_ptr<subject>(new checked_kernel(cell, definition_in(cell.options()), lanes));
}

}  // namespace sdk
}  // namespace gpusweep
