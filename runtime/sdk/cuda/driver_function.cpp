#include "sdk/cuda/driver_function.hpp"

#include "sdk/cuda/device.hpp"
#include "support/failure.hpp"
#include "support/toolkit.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// From cuda.h, where they never change.
const int out_of_memory = 2;
const int max_threads_per_block = 0;
const int shared_size_bytes = 1;
const int num_regs = 4;
const int max_dynamic_shared_size_bytes = 8;

// What timed code calls is looked up once.
struct driver_api {
  toolkit_library library{"cuda", "GPUSWEEP_DRIVER"};
  int (*launch)(void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                cudaStream_t, void**, void**) = nullptr;
  int (*occupancy)(int*, void*, int, std::size_t) = nullptr;
  void* context = nullptr;

  driver_api() {
    library.find("cuLaunchKernel", launch);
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
  if (result == out_of_memory) throw unsupported(message);
  throw std::runtime_error(message);
}

void* module_of(const compiled_program& program) {
  static std::map<const compiled_program*, void*> loaded;
  void*& module = loaded[&program];
  if (module == nullptr) {
    check_driver(driver().library.call("cuModuleLoadData", &module, program.image.c_str()),
                 "loading the compiled kernel");
  }
  return module;
}

}  // namespace

driver_function::driver_function(const compiled_program& program) {
  const toolkit_library& library = driver().library;
  check_driver(
      library.call("cuModuleGetFunction", &function_, module_of(program), program.entry.c_str()),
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

void driver_function::launch(const grid& shape, cudaStream_t stream, void** arguments) const {
  check_driver(
      driver().launch(function_, shape.blocks.x, shape.blocks.y, shape.blocks.z, shape.threads.x,
                      shape.threads.y, shape.threads.z, static_cast<unsigned>(shape.shared_bytes),
                      stream, arguments, nullptr),
      "launching the kernel");
}

}  // namespace sdk
}  // namespace gpusweep
