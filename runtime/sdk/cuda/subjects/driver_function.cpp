#include "sdk/cuda/subjects/driver_function.hpp"

#include <map>
#include <set>

#include "sdk/cuda/device.hpp"
#include "sdk/jit/captured_build.hpp"
#include "sdk/jit/ptx/ptx.hpp"
#include "sdk/jit/ptx/stack_frames.hpp"
#include "sdk/jit/signature.hpp"
#include "support/failure.hpp"
#include "support/mangled_names.hpp"
#include "support/toolkit.hpp"

namespace gpusweep {
namespace sdk {

struct loaded_module {
  struct variable {
    void* address;
    std::size_t bytes;
    std::vector<unsigned char> first_value;  // empty for zeros
  };

  std::shared_ptr<void> handle;
  std::vector<variable> variables;
};

namespace {

// From cuda.h, where they never change.
const int out_of_memory = 2;
const int max_threads_per_block = 0;
const int shared_size_bytes = 1;
const int local_size_bytes = 3;
const int num_regs = 4;
const int max_dynamic_shared_size_bytes = 8;
const int non_portable_cluster_size_allowed = 14;
const int invalid_cluster_size = 912;
const int cooperative_attribute = 2;
const int cluster_attribute = 4;

struct launch_attribute {
  int id;
  alignas(8) unsigned value[16];
};

struct launch_config {
  unsigned sizes[6];
  unsigned shared_bytes;
  cudaStream_t stream;
  launch_attribute* attributes;
  unsigned attribute_count;
};

// What timed code calls is looked up once.
struct driver_api {
  const toolkit_library& library = driver_library();
  int (*launch)(void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                cudaStream_t, void**, void**) = nullptr;
  int (*launch_cooperative)(void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                            unsigned, cudaStream_t, void**) = nullptr;
  int (*launch_configured)(const launch_config*, void*, void**, void**) = nullptr;
  int (*occupancy)(int*, void*, int, std::size_t) = nullptr;
  void* context = nullptr;

  driver_api() {
    library.find("cuLaunchKernel", launch);
    if (library.has("cuLaunchCooperativeKernel"))
      library.find("cuLaunchCooperativeKernel", launch_cooperative);
    if (library.has("cuLaunchKernelEx")) library.find("cuLaunchKernelEx", launch_configured);
    library.find("cuOccupancyMaxActiveBlocksPerMultiprocessor", occupancy);
    library.call("cuCtxGetCurrent", &context);
  }
};

// A new thread has no context until the runtime needs one.
const driver_api& driver() {
  static const driver_api api;
  static thread_local bool has_context = false;
  if (!has_context) api.library.call("cuCtxSetCurrent", api.context);
  has_context = true;
  return api;
}

void check_driver(int result, const char* what) {
  if (result == 0) return;
  const char* name = nullptr;
  driver().library.call("cuGetErrorName", result, &name);
  const std::string message =
      concat(what, " failed with ", name != nullptr ? name : concat(result));
  if (result == out_of_memory || result == invalid_cluster_size) throw unsupported(message);
  throw std::runtime_error(message);
}

std::shared_ptr<const loaded_module> load_module(const compiled_program& program) {
  void* handle = nullptr;
  check_driver(driver().library.call("cuModuleLoadData", &handle, program.image.c_str()),
               "loading the compiled kernel");
  const auto made = std::make_shared<loaded_module>();
  made->handle.reset(handle, [](void* done) { driver().library.call("cuModuleUnload", done); });
  for (const ptx_variable& each : device_variables(program.ptx)) {
    loaded_module::variable found = {nullptr, 0, {}};
    // The assembler drops a variable that nothing uses.
    if (driver().library.call("cuModuleGetGlobal_v2", &found.address, &found.bytes, handle,
                              each.name.c_str()) != 0)
      continue;
    if (!each.starts_as_zeros) {
      found.first_value.resize(found.bytes);
      GPUSWEEP_CUDA(
          cudaMemcpy(found.first_value.data(), found.address, found.bytes, cudaMemcpyDeviceToHost));
    }
    made->variables.push_back(std::move(found));
  }
  return made;
}

std::shared_ptr<const loaded_module> module_of(const compiled_program& program, bool is_private) {
  // Never destroyed, since the driver may be gone when the process exits.
  static auto* const lasting =
      new std::map<const compiled_program*, std::shared_ptr<const loaded_module>>;
  if (is_private) return load_module(program);
  std::shared_ptr<const loaded_module>& module = (*lasting)[&program];
  if (!module) module = load_module(program);
  return module;
}

}  // namespace

driver_function::driver_function(const compiled_program& program, bool is_private)
    : program_(&program), module_(module_of(program, is_private)) {
  const toolkit_library& library = driver().library;
  check_driver(
      library.call("cuModuleGetFunction", &function_, module_->handle.get(), program.entry.c_str()),
      "finding the compiled kernel");
  // Beyond 48 KiB, a kernel must ask. It always gets the most, as built-in ones do.
  if (device().shared_bytes_per_block <= 49152) return;
  const auto most = static_cast<int>(device().shared_bytes_per_block - static_shared_bytes());
  check_driver(library.call("cuFuncSetAttribute", function_, max_dynamic_shared_size_bytes, most),
               "cuFuncSetAttribute");
}

int driver_function::attribute(int which) const {
  int value = 0;
  check_driver(driver().library.call("cuFuncGetAttribute", &value, which, function_),
               "cuFuncGetAttribute");
  return value;
}

int driver_function::most_threads() const {
  return attribute(max_threads_per_block);
}

int driver_function::registers() const {
  return attribute(num_regs);
}

std::size_t driver_function::spill_bytes() const {
  const auto local = static_cast<std::size_t>(attribute(local_size_bytes));
  if (local == 0 || program_->ptx.empty()) return 0;
  const std::size_t declared = declared_stack_bytes(program_->ptx, program_->entry);
  return local > declared ? local - declared : 0;
}

std::size_t driver_function::static_shared_bytes() const {
  return static_cast<std::size_t>(attribute(shared_size_bytes));
}

int driver_function::blocks_per_sm(std::uint64_t threads, std::size_t shared_bytes) const {
  if (shared_bytes > device().shared_bytes_per_block) return 0;
  int blocks = 0;
  check_driver(driver().occupancy(&blocks, function_, static_cast<int>(threads), shared_bytes),
               "the occupancy query");
  return blocks;
}

void driver_function::prepare(const grid& shape) const {
  if (shape.cluster.volume() > 1) {
    if (device().major < 9 || driver().launch_configured == nullptr)
      throw unsupported("clusters need compute capability 9.0");
    check_driver(driver().library.call("cuFuncSetAttribute", function_,
                                       non_portable_cluster_size_allowed, 1),
                 "cuFuncSetAttribute");
  }
  if (!shape.is_cooperative) return;
  if (device().major < 6 || driver().launch_cooperative == nullptr)
    throw unsupported("a cooperative launch needs compute capability 6.0");
  const std::uint64_t held =
      std::uint64_t(device().sm_count) *
      static_cast<std::uint64_t>(blocks_per_sm(shape.threads.volume(), shape.shared_bytes));
  if (shape.blocks.volume() <= held) return;
  throw unsupported(concat("a cooperative launch needs its ", shape.blocks.volume(),
                           " blocks on the device at once, which holds ", held, " of this size"));
}

void* driver_function::symbol(std::size_t number) const {
  void* address = nullptr;
  std::size_t bytes = 0;
  check_driver(driver().library.call("cuModuleGetGlobal_v2", &address, &bytes,
                                     module_->handle.get(), symbol_name(*program_, number).c_str()),
               "finding a symbol");
  return address;
}

void* driver_function::variable(const std::string& name, std::size_t bytes) const {
  const std::string own = variable_like(name, *program_);
  void* address = nullptr;
  std::size_t room = 0;
  if (driver().library.call("cuModuleGetGlobal_v2", &address, &room, module_->handle.get(),
                            own.c_str()) != 0)
    return nullptr;
  if (room == bytes) return address;
  throw std::runtime_error(concat("the variable ", demangled(name),
                                  " has another size than it was captured with; capture again"));
}

// By copies alone, since a resident kernel may hold every SM.
void driver_function::restore_variables(std::size_t symbols, cudaStream_t stream) const {
  std::set<void*> described;
  for (std::size_t i = 0; i < symbols; ++i) described.insert(symbol(i));
  for (const loaded_module::variable& each : module_->variables) {
    if (described.count(each.address) > 0) continue;
    std::vector<unsigned char> value = each.first_value;
    value.resize(each.bytes);
    GPUSWEEP_CUDA(
        cudaMemcpyAsync(each.address, value.data(), each.bytes, cudaMemcpyHostToDevice, stream));
    GPUSWEEP_CUDA(cudaStreamSynchronize(stream));
  }
}

void driver_function::launch(const grid& shape, cudaStream_t stream, void** arguments) const {
  if (shape.cluster.volume() > 1) {
    launch_attribute attributes[] = {
        {cluster_attribute, {shape.cluster.x, shape.cluster.y, shape.cluster.z}},
        {cooperative_attribute, {1}}};
    const launch_config config = {{shape.blocks.x, shape.blocks.y, shape.blocks.z, shape.threads.x,
                                   shape.threads.y, shape.threads.z},
                                  static_cast<unsigned>(shape.shared_bytes),
                                  stream,
                                  attributes,
                                  shape.is_cooperative ? 2U : 1U};
    check_driver(driver().launch_configured(&config, function_, arguments, nullptr),
                 "launching the kernel in clusters");
    return;
  }
  if (shape.is_cooperative) {
    check_driver(
        driver().launch_cooperative(function_, shape.blocks.x, shape.blocks.y, shape.blocks.z,
                                    shape.threads.x, shape.threads.y, shape.threads.z,
                                    static_cast<unsigned>(shape.shared_bytes), stream, arguments),
        "launching the kernel cooperatively");
    return;
  }
  check_driver(
      driver().launch(function_, shape.blocks.x, shape.blocks.y, shape.blocks.z, shape.threads.x,
                      shape.threads.y, shape.threads.z, static_cast<unsigned>(shape.shared_bytes),
                      stream, arguments, nullptr),
      "launching the kernel");
}

}  // namespace sdk
}  // namespace gpusweep
