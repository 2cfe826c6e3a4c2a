#include "sdk/cuda/own_kernel.hpp"

#include <algorithm>
#include <deque>

#include "kernel_spec/contents.hpp"
#include "kernel_spec/stage_grid.hpp"
#include "sdk/cuda/device.hpp"
#include "sdk/cuda/host_function.hpp"
#include "sdk/jit/stage_build.hpp"
#include "sdk/jit/warp_skew.hpp"
#include "sdk/jit/wrap_safety.hpp"
#include "support/failure.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// A cache line for each lane's barrier.
const std::size_t barrier_stride = 128;

int architecture() {
  return 10 * device().major + device().minor;
}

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

// The addresses of a launch's arguments. It allocates nothing, since launches are timed.
class argument_list {
 public:
  void add(const void* value) { all_[count_++] = const_cast<void*>(value); }
  void** data() { return all_; }

 private:
  void* all_[2 + most_stages * (1 + most_arguments)];
  std::size_t count_ = 0;
};

gpusweep_device::cleared_outputs outputs_among(const std::vector<void*>& buffers,
                                               const kernel_descriptor& kernel) {
  gpusweep_device::cleared_outputs outputs = gpusweep_device::cleared_outputs();
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (!kernel.arguments[i].is_output()) continue;
    if (outputs.count == gpusweep_device::most_cleared)
      throw unsupported(concat("a fused kernel clears at most ", outputs.count, " outputs"));
    outputs.ranges[outputs.count++] = {static_cast<unsigned char*>(buffers[i]),
                                       static_cast<std::size_t>(kernel.arguments[i].bytes())};
  }
  return outputs;
}

}  // namespace

own_kernel::own_kernel(const cell& cell, kernel_definition definition,
                       std::vector<stage_definition> stages, const grid_request& request,
                       std::size_t lanes)
    : definition_(std::move(definition)),
      stages_(std::move(stages)),
      scope_(scope_on_target(cell, definition_, device().sm_count)),
      lanes_(lanes) {
  layout_ = lay_out(
      stages_, scope_,
      [&](std::size_t index, const stage_scope& scope) {
        return load_stage(index, scope, request);
      },
      [&](const stage_scope& scope) { return compile(scope); });
  descriptor_ = descriptor_of(layout_);
  values_.assign(lanes_ + 1, lane_values(layout_));
}

stage_types own_kernel::compile(const stage_scope& scope) {
  const built_stage built = build_stage(definition_, scope, architecture());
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

// Lanes share a module, unless it holds what they would each need their own of.
own_kernel::step own_kernel::load(const compiled_program& program, wrapper which, std::size_t first,
                                  std::size_t end, bool lasts) const {
  step made = {{}, nullptr, which, grid(), first, end};
  bool has_symbols = false;
  for (std::size_t i = first; i < end; ++i)
    has_symbols = has_symbols || !stages_[i].symbols.empty();
  while (made.of_lanes.size() < lanes_ + (check().files.empty() ? 0 : 1)) {
    if (stages_[first].is_call) {
      made.of_lanes.push_back(
          std::make_shared<const host_function>(program, stages_[first].function));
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
  step made = load(*programs_.back(), wrapper::plain, index, index + 1);
  kernel_limits limits = {device().block_limit[0], 0, 0};
  if (made.kernel) {
    limits = {static_cast<unsigned>(made.kernel->most_threads()),
              made.kernel->static_shared_bytes(), 0};
    if (request.threads.empty() && scope.stage().threads.empty())
      limits.best_threads = best_threads(*made.kernel, scope, request.shared_bytes);
  }
  made.shape = resolve_stage_grid(scope, request, limits, device());
  for (const auto& each : made.of_lanes) each->prepare(made.shape);
  steps_[wrapper::plain].push_back(made);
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
  const std::vector<step>& plain = steps_.at(wrapper::plain);
  return !is_on_host() && std::any_of(plain.begin(), plain.end(), [](const step& each) {
    return !each.kernel || each.shape.shared_bytes + each.kernel->static_shared_bytes() > 0;
  });
}

std::shared_ptr<void> own_kernel::skew_warps() const {
  if (behaviour().is_host_code) return nullptr;
  const auto programs = std::make_shared<std::deque<compiled_program>>();
  const std::vector<step> usual = steps_.at(wrapper::plain);
  std::vector<step> skewed = usual;
  try {
    for (std::size_t i = 0; i < skewed.size(); ++i) {
      const std::string ptx = with_skewed_warps(programs_[i]->ptx, programs_[i]->entry);
      if (ptx.empty()) continue;
      programs->push_back({programs_[i]->entry, ptx, ptx, "", ""});
      skewed[i] = load(programs->back(), wrapper::plain, i, i + 1, false);
      skewed[i].shape = usual[i].shape;
      // The pauses take registers, and the options that limit those aren't in the PTX.
      require_threads(usual[i].shape.threads, skewed[i].kernel->most_threads());
      for (const auto& each : skewed[i].of_lanes) each->prepare(usual[i].shape);
    }
  } catch (const std::runtime_error&) {
    return nullptr;
  }
  if (programs->empty()) return nullptr;
  steps_[wrapper::plain] = skewed;
  return {programs.get(),
          [this, programs, usual](void* /*ended*/) { steps_[wrapper::plain] = usual; }};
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

void own_kernel::restore(cudaStream_t stream, std::size_t lane) const {
  for (const auto& wrapped : steps_) {
    for (const step& each : wrapped.second) write_symbols(each, stream, lane);
  }
}

void own_kernel::forget(cudaStream_t stream, std::size_t lane) const {
  for (const auto& wrapped : steps_) {
    for (const step& each : wrapped.second) {
      std::size_t symbols = 0;
      for (std::size_t i = each.first; i < each.end; ++i) symbols += stages_[i].symbols.size();
      each.of_lanes[lane]->restore_variables(symbols, stream);
    }
  }
}

void own_kernel::write_symbols(const step& of, cudaStream_t stream, std::size_t lane) const {
  std::size_t number = 0;
  for (std::size_t i = of.first; i < of.end; ++i) {
    for (const bound_argument& each : values_[lane].symbols(i)) {
      GPUSWEEP_CUDA(cudaMemcpyAsync(of.of_lanes[lane]->symbol(number++), each.value.data(),
                                    each.value.size(), cudaMemcpyHostToDevice, stream));
    }
  }
  if (number > 0) GPUSWEEP_CUDA(cudaStreamSynchronize(stream));
}

void own_kernel::require_foldable() const {
  for (const own_stage& each : layout_.stages) {
    if (each.shape.is_cooperative || each.shape.cluster.volume() > 1)
      throw unsupported("under this dispatch, a kernel can't be cooperative or have clusters");
  }
  for (const stage_definition& stage : stages_) {
    for (const described_item& each : items_of(stage)) {
      if (each.given->is_image())
        throw unsupported(
            "under this dispatch, a texture or a surface could give what an earlier run had");
    }
  }
}

void own_kernel::require(wrapper which) const {
  if (steps_.count(which) != 0) return;
  std::vector<step> made;
  if (loops(which)) {
    require_foldable();
    if (which == wrapper::resident) require_concurrent(lanes_);
    made.push_back(wrap(which, 0, stages_.size()));
    if (!barriers_) barriers_ = allocate_device(lanes_ * barrier_stride);
    GPUSWEEP_CUDA(cudaMemset(barriers_.get(), 0, lanes_ * barrier_stride));
    GPUSWEEP_CUDA(cudaDeviceSynchronize());
  } else {
    made = steps_.at(wrapper::plain);
    const std::size_t first = which == wrapper::flagged ? made.size() - 1 : 0;
    for (std::size_t i = first; i < made.size(); ++i) made[i] = wrap(which, i, i + 1);
  }
  for (const step& each : made) {
    for (std::size_t lane = 0; lane < lanes_; ++lane) write_symbols(each, nullptr, lane);
  }
  steps_.emplace(which, std::move(made));
}

own_kernel::step own_kernel::wrap(wrapper which, std::size_t first, std::size_t end) const {
  std::vector<stage_definition> parts;
  for (std::size_t i = first; i < end; ++i) parts.push_back(stages_[i]);
  const compiled_program* program = nullptr;
  try {
    program = &build_program(wrapped_program(definition_, parts, scope_, which), architecture());
  } catch (const compile_error& error) {
    throw unsupported(concat("the kernel doesn't compile inside a wrapper: ", error.what()));
  }
  if (loops(which)) require_coherent_loads(*program);

  step made = load(*program, which, first, end);
  require_threads(layout_.stages[first].shape.threads, made.kernel->most_threads());
  made.shape = loops(which) ? folded_grid(*made.kernel) : layout_.stages[first].shape;
  for (const auto& each : made.of_lanes) each->prepare(made.shape);
  for (std::size_t i = first; i < end; ++i) {
    const bool is_folded = layout_.stages[i].shape.blocks.volume() > made.shape.blocks.volume();
    require_wrappable(*programs_[i], made.shape.threads, which, is_folded);
  }
  return made;
}

// As many blocks as the largest stage has, or as each lane's share of the device holds.
grid own_kernel::folded_grid(const driver_function& function) const {
  grid folded;
  folded.threads = shape().threads;
  std::uint64_t wanted = 1;
  for (const own_stage& each : layout_.stages) {
    if (each.shape.threads.text() != folded.threads.text()) {
      throw unsupported(
          "the kernels of the sequence have different `threads`, so they can't be one");
    }
    wanted = std::max(wanted, each.shape.blocks.volume());
    folded.shared_bytes = std::max(folded.shared_bytes, each.shape.shared_bytes);
  }
  if (wanted > 0x7FFFFFFFU)
    throw unsupported("under this dispatch, a grid has fewer than 2^31 blocks");
  const std::uint64_t held =
      std::uint64_t(device().sm_count) * static_cast<std::uint64_t>(function.blocks_per_sm(
                                             folded.threads.volume(), folded.shared_bytes));
  if (held < lanes_) {
    throw unsupported(
        concat(lanes_, " blocks can't be resident: the device holds ", held, " of this size"));
  }
  folded.blocks.x = static_cast<unsigned>(std::min<std::uint64_t>(wanted, held / lanes_));
  return folded;
}

void own_kernel::launch(const std::vector<void*>& buffers, cudaStream_t stream, const wrapping& how,
                        std::size_t lane) const {
  gpusweep_device::control given = {how.port, how.stamps, nullptr, how.step, how.repeats};
  gpusweep_device::cleared_outputs cleared;
  cleared.count = 0;
  if (loops(how.kind)) {
    given.barrier = reinterpret_cast<gpusweep_device::grid_barrier*>(
        static_cast<char*>(barriers_.get()) + lane * barrier_stride);
    if (how.clear) cleared = outputs_among(buffers, descriptor_);
  }
  for (const step& each : steps_.at(how.kind)) {
    argument_list arguments;
    if (each.kind != wrapper::plain) arguments.add(&given);
    if (each.kind == wrapper::fused) arguments.add(&cleared);
    for (std::size_t i = each.first; i < each.end; ++i) {
      if (loops(each.kind)) arguments.add(&layout_.stages[i].shape.blocks);  // laid out as a uint3
      for (const bound_argument& bound : values_[lane].arguments(i, buffers, stream))
        arguments.add(bound.value.data());
    }
    each.of_lanes[lane]->launch(each.shape, stream, arguments.data());
    if (each.kind == wrapper::stamped) given.stamps += each.shape.blocks.volume();
  }
}

output_judge own_kernel::judge(const verification_pass& /*pass*/, bool /*clears*/) const {
  return [](const std::vector<pattern_tile>& /*before*/, const output_reader& /*read*/) {};
}

std::uint64_t own_kernel::blocks_per_launch() const {
  std::uint64_t blocks = 0;
  for (const own_stage& each : layout_.stages) blocks += each.shape.blocks.volume();
  return blocks;
}

std::vector<std::string> own_kernel::part_names() const {
  std::vector<std::string> names;
  names.reserve(stages_.size());
  for (const stage_definition& each : stages_) names.push_back(each.name);
  return names.size() > 1 && !names_parts_by_kernel() ? names : std::vector<std::string>();
}

int own_kernel::registers() const {
  int most = 0;
  for (const step& each : steps_.at(wrapper::plain))
    most = std::max(most, each.kernel->registers());
  return most;
}

compiled_sizes own_kernel::sizes() const {
  std::size_t spills = 0;
  std::size_t shared = 0;
  for (const step& each : steps_.at(wrapper::plain)) {
    spills = std::max(spills, each.kernel->spill_bytes());
    shared = std::max(shared, each.kernel->static_shared_bytes());
  }
  return {static_cast<double>(spills), static_cast<double>(shared)};
}

int own_kernel::blocks_per_sm() const {
  return steps_.at(wrapper::plain)
      .front()
      .kernel->blocks_per_sm(shape().threads.volume(), shape().shared_bytes);
}

double own_kernel::occupancy() const {
  double least = 1;
  for (const step& each : steps_.at(wrapper::plain)) {
    const int blocks =
        each.kernel->blocks_per_sm(each.shape.threads.volume(), each.shape.shared_bytes);
    least = std::min(least, occupancy_of(blocks, each.shape.threads));
  }
  return least;
}

}  // namespace sdk
}  // namespace gpusweep
