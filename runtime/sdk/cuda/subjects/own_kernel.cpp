#include "sdk/cuda/subjects/own_kernel.hpp"

#include <algorithm>

#include "kernel_spec/captured_stage.hpp"
#include "kernel_spec/contents.hpp"
#include "kernel_spec/stage_grid.hpp"
#include "protocol/worker.hpp"
#include "sdk/cuda/device.hpp"
#include "sdk/cuda/subjects/host_function.hpp"
#include "sdk/jit/build.hpp"
#include "sdk/jit/ptx/warp_skew.hpp"
#include "sdk/jit/stage_build.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// The largest block that keeps the most threads on an SM, as the occupancy API would choose.
unsigned best_threads(const driver_function& function, const stage_scope& scope,
                      std::uint64_t least_shared) {
  dimensions threads;
  unsigned best = 32;
  int most_held = 0;
  for (int size = function.most_threads() / 32 * 32; size > 0; size -= 32) {
    threads.x = static_cast<unsigned>(size);
    const std::uint64_t shared = std::max(least_shared, shared_bytes_of(scope, threads));
    const int held = size * function.blocks_per_sm(threads.x, static_cast<std::size_t>(shared));
    if (held <= most_held) continue;
    most_held = held;
    best = threads.x;
  }
  return best;
}

bool has_captured_variables(const stage_definition& stage, const cell_scope& cell) {
  if (stage.capture.empty()) return false;
  const protocol::capture kernel = capture_of(stage, cell);
  const std::vector<protocol::captured_region>& regions = kernel.launches[0].regions;
  return std::any_of(regions.begin(), regions.end(), [](const protocol::captured_region& each) {
    return each.kind == protocol::region_kind::variable;
  });
}

}  // namespace

protocol::message own_values_and(const std::set<std::string>& axes, const cell& of) {
  protocol::message all;
  for (const auto& each : of.all()) {
    if (axes.count(each.first) > 0 || starts_with(each.first, protocol::own_prefix))
      all.insert(all.end(), {each.first, each.second});
  }
  return all;
}

own_kernel::own_kernel(const cell& cell, kernel_definition definition,
                       std::vector<stage_definition> stages, const grid_request& request,
                       std::size_t lanes)
    : definition_(std::move(definition)),
      stages_(std::move(stages)),
      scope_(scope_on_target(cell, definition_, device().sm_count)),
      sizes_(protocol::encode(own_values_and({"kernel", "elements"}, cell))),
      lanes_(lanes) {
  if (check().is_of_capture) definition_.check.files = outputs_of_capture(stages_.front(), scope_);
  layout_ = lay_out(
      stages_, scope_,
      [&](std::size_t index, const stage_scope& scope) {
        return load_stage(index, scope, request);
      },
      [&](const stage_scope& scope) { return compile(scope); });
  descriptor_ = descriptor_of(layout_);
  values_.assign(lanes_ + 1, lane_values(layout_));
  if (!behaviour().is_host_code) plan_.reset(new own_plan(*this));
}

stage_types own_kernel::compile(const stage_scope& scope) {
  const built_stage built = build_stage(definition_, scope, device().architecture());
  programs_.push_back(built.program);
  subject_behaviour& known = known_behaviour();
  known.notes.insert(known.notes.end(), built.warnings.begin(), built.warnings.end());
  if (!scope.stage().is_call) return built.types;
  known.is_host_code = true;
  const auto is_stream = [](const stage_types::value_type& each) { return each.second.is_stream; };
  if (std::none_of(built.types.begin(), built.types.end(), is_stream))
    known.uses_legacy_stream = true;
  return built.types;
}

// Lanes share a module, unless it holds what they would each need their own of. What doesn't last
// is loaded anew.
own_step own_kernel::load(const compiled_program& program, std::size_t first, std::size_t end,
                          bool lasts) const {
  own_step made = {{}, nullptr, wrapper::plain, grid(), first, end};
  bool has_symbols = false;
  for (std::size_t i = first; i < end; ++i)
    has_symbols =
        has_symbols || !stages_[i].symbols.empty() || has_captured_variables(stages_[i], scope_);
  while (made.of_lanes.size() < lanes_ + (check().files.empty() ? 0 : 1)) {
    if (stages_[first].is_call) {
      made.of_lanes.push_back(std::make_shared<const host_function>(
          program, stages_[first].function, lasts ? sizes_ : ""));
      continue;
    }
    if (!made.kernel || has_symbols)
      made.kernel = std::make_shared<const driver_function>(program, has_symbols || !lasts);
    made.of_lanes.push_back(made.kernel);
  }
  return made;
}

grid own_kernel::load_stage(std::size_t index, const stage_scope& scope,
                            const grid_request& request) {
  own_step made = load(*programs_.back(), index, index + 1);
  kernel_limits limits = {device().block_limit[0], 0, 0};
  if (made.kernel) {
    limits = {static_cast<unsigned>(made.kernel->most_threads()),
              made.kernel->static_shared_bytes(), 0};
    if (request.threads.empty() && scope.stage().threads.empty())
      limits.best_threads = best_threads(*made.kernel, scope, request.shared_bytes);
  }
  made.shape = resolve_stage_grid(scope, request, limits, device());
  for (const auto& each : made.of_lanes) each->prepare(made.shape);
  steps_.push_back(made);
  return made.shape;
}

void own_kernel::align_with(own_kernel& checked) {
  align_reference(layout_, checked.layout_, check().of_sums);
  descriptor_ = descriptor_of(layout_);
  checked.descriptor_ = descriptor_of(checked.layout_);
}

void own_kernel::stand_in_for(own_kernel& checked) {
  align_baseline(layout_, checked.layout_);
  descriptor_ = descriptor_of(layout_);
  checked.descriptor_ = descriptor_of(checked.layout_);
}

bool own_kernel::is_on_host() const {
  return std::any_of(stages_.begin(), stages_.end(),
                     [](const stage_definition& each) { return each.on_host; });
}

bool own_kernel::may_use_shared_memory() const {
  return !is_on_host() && std::any_of(steps_.begin(), steps_.end(), [](const own_step& each) {
    return !each.kernel || each.shape.shared_bytes + each.kernel->static_shared_bytes() > 0;
  });
}

std::shared_ptr<void> own_kernel::run_instead(std::vector<own_step> others) const {
  const std::vector<own_step> usual = steps_;
  steps_ = std::move(others);
  return {&steps_, [this, usual](void* /*ended*/) { steps_ = usual; }};
}

// The driver is quicker than nvcc, but doesn't take the PTX of a newer toolkit.
own_step own_kernel::load_with_ptx(std::size_t stage, const std::string& ptx) const {
  skewed_programs_.push_back(*programs_[stage]);
  compiled_program& made = skewed_programs_.back();
  made.ptx = ptx;
  if (stages_[stage].is_call) {
    made.other_code = assembled(with_room_for(ptx, device().block_limit[0]));
    return load(made, stage, stage + 1, false);
  }
  try {
    made.image = ptx;
    return load(made, stage, stage + 1, false);
  } catch (const std::runtime_error&) {
    made.image = assembled(ptx);
    return load(made, stage, stage + 1, false);
  }
}

// Empty if there are none.
std::vector<own_step> own_kernel::load_skewed(skew_aim aim) const {
  std::vector<own_step> skewed = steps_;
  bool differs = false;
  try {
    for (std::size_t i = 0; i < skewed.size(); ++i) {
      const std::string ptx = with_skewed_warps(programs_[i]->ptx, programs_[i]->entry, aim);
      if (ptx.empty()) continue;
      differs = true;
      skewed[i] = load_with_ptx(i, ptx);
      // The pauses take registers, and the options that limit those aren't in the PTX.
      const std::uint64_t threads = steps_[i].shape.threads.volume();
      if (skewed[i].kernel && threads > std::uint64_t(skewed[i].kernel->most_threads()))
        skewed[i] = load_with_ptx(i, with_room_for(ptx, threads));
      skewed[i].shape = steps_[i].shape;
      for (const auto& each : skewed[i].of_lanes) each->prepare(steps_[i].shape);
    }
  } catch (const std::runtime_error&) {
    return {};
  }
  return differs ? skewed : std::vector<own_step>();
}

std::shared_ptr<void> own_kernel::skew_warps(skew_aim aim) const {
  if (skewed_steps_.count(aim) == 0) skewed_steps_[aim] = load_skewed(aim);
  return skewed_steps_[aim].empty() ? nullptr : run_instead(skewed_steps_[aim]);
}

std::shared_ptr<void> own_kernel::renew_host_functions() const {
  std::vector<own_step> renewed = steps_;
  for (std::size_t i = 0; i < renewed.size(); ++i) {
    if (stages_[i].is_call) renewed[i].of_lanes = load(*programs_[i], i, i + 1, false).of_lanes;
  }
  return run_instead(renewed);
}

bool own_kernel::has_in_ptx(const std::string& text, bool unless_cooperative) const {
  for (std::size_t i = 0; i < stages_.size(); ++i) {
    if (!(unless_cooperative && stages_[i].is_cooperative) && contains(programs_[i]->ptx, text))
      return true;
  }
  return false;
}

std::shared_ptr<void> own_kernel::bind(const std::vector<void*>& buffers, std::size_t lane) const {
  std::shared_ptr<void> images = values_[lane].bind(buffers);
  if (values_[lane].has_bound_symbols()) restore(nullptr, lane);
  return images;
}

void own_kernel::enqueue(const std::vector<void*>& buffers, cudaStream_t stream,
                         std::size_t lane) const {
  for (const own_step& each : steps_) {
    argument_list arguments;
    for (const bound_argument& bound : values_[lane].arguments(each.first, buffers, stream))
      arguments.add(bound.value.data());
    each.of_lanes[lane]->launch(each.shape, stream, arguments.data());
  }
}

std::vector<const own_step*> own_kernel::all_steps() const {
  std::vector<const own_step*> all;
  all.reserve(steps_.size());
  for (const own_step& each : steps_) all.push_back(&each);
  if (!plan_) return all;
  for (const auto& wrapped : plan_->wrapped()) {
    for (const own_step& each : wrapped.second) all.push_back(&each);
  }
  return all;
}

void own_kernel::restore(cudaStream_t stream, std::size_t lane) const {
  for (const own_step* each : all_steps()) write_symbols(*each, stream, lane);
  values_[lane].write_tables(stream);
}

void own_kernel::forget(cudaStream_t stream, std::size_t lane) const {
  for (const own_step* each : all_steps()) {
    std::size_t symbols = 0;
    for (std::size_t i = each->first; i < each->end; ++i) symbols += stages_[i].symbols.size();
    each->of_lanes[lane]->restore_variables(symbols, stream);
  }
  if (!stages_.front().capture.empty()) restore(stream, lane);
}

void own_kernel::write_symbols(const own_step& of, cudaStream_t stream, std::size_t lane) const {
  std::size_t number = 0;
  for (std::size_t i = of.first; i < of.end; ++i) {
    for (const bound_argument& each : values_[lane].symbols(i)) {
      const stage_function& function = *of.of_lanes[lane];
      void* const address = each.name.empty() ? function.symbol(number)
                                              : function.variable(each.name, each.value.size());
      ++number;
      if (address == nullptr) continue;
      GPUSWEEP_CUDA(cudaMemcpyAsync(address, each.value.data(), each.value.size(),
                                    cudaMemcpyHostToDevice, stream));
    }
  }
  if (number > 0) GPUSWEEP_CUDA(cudaStreamSynchronize(stream));
}

output_judge own_kernel::judge(const verification_pass& /*pass*/, bool /*clears*/) const {
  return [](const std::vector<pattern_tile>& /*before*/, const output_reader& /*read*/) {};
}

std::vector<std::string> own_kernel::part_names() const {
  std::vector<std::string> names;
  names.reserve(stages_.size());
  for (const stage_definition& each : stages_) names.push_back(each.name);
  return names.size() > 1 && !names_parts_by_kernel() ? names : std::vector<std::string>();
}

}  // namespace sdk
}  // namespace gpusweep
