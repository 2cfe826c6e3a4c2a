// An own kernel with its `check`.
#include <algorithm>

#include "kernel_spec/expected_output.hpp"
#include "kernel_spec/stage_grid.hpp"
#include "sdk/cuda/device.hpp"
#include "sdk/cuda/own_kernel.hpp"
#include "sdk/cuda/workload.hpp"

namespace gpusweep {
namespace sdk {
namespace {

buffer_reader reader_of(const output_reader& read, std::size_t argument) {
  return [read, argument](std::size_t offset, std::size_t bytes) {
    return read(argument, offset, bytes);
  };
}

std::size_t position_of(const own_buffer& buffer, const pipeline& in) {
  return static_cast<std::size_t>(&buffer - in.buffers.data());
}

// Runs a subject, on device buffers of its own, and gives its outputs to `inspect`.
void run_alone(const subject& plan, const verification_pass& pass, bool clears,
               const std::function<void(const output_reader&)>& inspect) {
  require_room_for(memory_mode::device, static_cast<double>(plan.descriptor().buffer_bytes()));
  instance alone(plan, memory_mode::device, make_stream({stream_kind::non_blocking, 0}), 0);
  alone.allocate();
  alone.poison();
  alone.upload_inputs(tiles_of(plan.descriptor(), pass.seed));
  for (unsigned i = 0; i < pass.runs; ++i) {
    if (clears) alone.clear_outputs_on(alone.stream());
    alone.launch();
  }
  alone.wait();
  alone.inspect(inspect);
}

class checked_kernel : public own_kernel {
 public:
  checked_kernel(const cell& cell, const kernel_definition& definition, std::size_t lanes)
      : own_kernel(cell, definition, definition.stages, request_of(cell, device().sm_count),
                   lanes) {
    if (check().against.empty()) return;
    origin_ = check().against.back().name;
    try {
      reference_.reset(new own_kernel(cell, definition, check().against, reference_request(), 1));
    } catch (const unsupported& limit) {
      throw unsupported(concat("for ", origin_, ", which checks it, ", limit.what()));
    }
    reference_->align_with(*this);
  }

  // A file holds the outputs of one run. Once the kernel has matched it, its own plain runs tell
  // what several must give.
  output_judge judge(const verification_pass& pass, bool clears) const override {
    if (check().empty()) return own_kernel::judge(pass, clears);
    if (!reference_ && !matches_files_) compare_with_files(pass);
    matches_files_ = true;

    const own_kernel& source = reference_ ? *reference_ : static_cast<const own_kernel&>(*this);
    const auto expected = std::make_shared<std::map<std::size_t, expected_output>>();
    run_alone(source, pass, clears, [&](const output_reader& read) {
      for (const own_buffer& each : source.layout().buffers) {
        const own_buffer* own = layout().find(each.name);
        if (own == nullptr || !is_compared(*own) || !is_output(each.use)) continue;
        expected->emplace(position_of(*own, layout()),
                          expected_output(each, reader_of(read, position_of(each, source.layout())),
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
  bool is_compared(const own_buffer& buffer) const {
    if (reference_) return is_output(buffer.use);
    return std::any_of(check().files.begin(), check().files.end(),
                       [&](const expected_file& each) { return each.argument == buffer.name; });
  }

  void compare_with_files(verification_pass pass) const {
    pass.runs = 1;
    run_alone(*this, pass, false, [&](const output_reader& read) {
      for (const expected_file& each : check().files) {
        const own_buffer& output = *layout().find(each.argument);
        expected_in_file(output, each.path, scope(), check())
            .require_in(output, reader_of(read, position_of(output, layout())));
      }
    });
  }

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
