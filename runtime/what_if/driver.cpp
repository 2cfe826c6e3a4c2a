#include "what_if/driver.hpp"

#include <dlfcn.h>
#include <initializer_list>

namespace gpusweep {
namespace what_if {

symbol_finder real_dlsym() {
  static std::atomic<void*> known{nullptr};
  // Its version since it moved into libc, and before that on x86-64, on aarch64 and on armhf.
  for (const char* version : {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17", "GLIBC_2.4"}) {
    if (known.load(std::memory_order_relaxed) != nullptr) break;
    known = dlvsym(RTLD_NEXT, "dlsym", version);
  }
  return reinterpret_cast<symbol_finder>(known.load(std::memory_order_relaxed));
}

void* driver_symbol(const char* name) {
  // NOLINTNEXTLINE(misc-const-correctness): dlsym takes no const
  void* const driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  return driver != nullptr ? real_dlsym()(driver, name) : nullptr;
}

handle stream_meant(handle given, bool is_per_thread) {
  const handle per_thread_stream = 2;
  return given == 0 && is_per_thread ? per_thread_stream : given;
}

bool is_capturing(handle stream) {
  int status = 0;
  return GPUSWEEP_DRIVER(cuStreamIsCapturing)(stream, &status) == success && status != 0;
}

handle current_context() {
  handle context = 0;
  GPUSWEEP_DRIVER(cuCtxGetCurrent)(&context);
  return context;
}

memory_type memory_type_at(address within) {
  const int type_attribute = 2;
  memory_type type = memory_type::unknown;
  const result answer = GPUSWEEP_DRIVER(cuPointerGetAttribute)(&type, type_attribute, within);
  return answer == success ? type : memory_type::unknown;
}

context_scope::context_scope(handle context)
    : is_pushed_(GPUSWEEP_DRIVER(cuCtxPushCurrent_v2)(context) == success) {}

context_scope::~context_scope() {
  handle popped = 0;
  if (is_pushed_) GPUSWEEP_DRIVER(cuCtxPopCurrent_v2)(&popped);
}

bool context_scope::drain() const {
  return is_pushed_ && GPUSWEEP_DRIVER(cuCtxSynchronize)() == success;
}

}  // namespace what_if
}  // namespace gpusweep
