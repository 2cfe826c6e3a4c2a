// The CUDA driver, by the names that it exports. Each of those keeps its parameters for good, so
// this needs no header of CUDA's, and works with any driver.
#pragma once

#include <atomic>
#include <cstdint>

// The driver's function of that name, whose parameters are exactly the types of the arguments.
#define GPUSWEEP_DRIVER(symbol)                          \
  ::gpusweep::what_if::driver_function {                 \
    []() -> void* {                                      \
      static std::atomic<void*> known{nullptr};          \
      return ::gpusweep::what_if::found(known, #symbol); \
    }()                                                  \
  }

namespace gpusweep {
namespace what_if {

using result = int;              // CUresult
using address = std::uintptr_t;  // CUdeviceptr, or a pointer of the host's
using handle = std::uintptr_t;   // of a context, a stream or a function

const result success = 0;
const result out_of_memory = 2;
const result not_found = 500;

// The C library's, which ours hides.
using symbol_finder = void* (*)(void*, const char*);
symbol_finder real_dlsym();

// Null if the driver isn't loaded, or lacks it.
void* driver_symbol(const char* name);

inline void* found(std::atomic<void*>& known, const char* name) {
  if (known.load(std::memory_order_relaxed) == nullptr) known = driver_symbol(name);
  return known.load(std::memory_order_relaxed);
}

struct driver_function {
  void* code;

  template <class... Arguments>
  result operator()(Arguments... arguments) const {
    return code != nullptr ? reinterpret_cast<result (*)(Arguments...)>(code)(arguments...)
                           : not_found;
  }
};

// The program's own call, for a hook to make or to leave out. It owns nothing.
class asked_call {
 public:
  template <class Call>
  explicit asked_call(const Call* call)
      : call_(call), make_([](const void* own) { return (*static_cast<const Call*>(own))(); }) {}

  result operator()() const { return make_(call_); }

 private:
  const void* call_;
  result (*make_)(const void*);
};

// The stream that a call means, under a handle that means the same to any function.
handle stream_meant(handle given, bool is_per_thread);

// Into a graph. Most of what a hook would add is forbidden then.
bool is_capturing(handle stream);

handle current_context();

// NOLINTNEXTLINE(performance-enum-size): CUmemorytype, in the driver's structs too
enum class memory_type : int { unknown, host, device, array };

// Pageable memory is `unknown`, and managed memory the device's.
memory_type memory_type_at(address within);

// Makes a context the calling thread's while it lives.
class context_scope {
 public:
  explicit context_scope(handle context);
  ~context_scope();
  context_scope(const context_scope&) = delete;
  context_scope& operator=(const context_scope&) = delete;

  // Waits for all its work. False if that fails, as once the context is gone.
  bool drain() const;

 private:
  bool is_pushed_;
};

// A program may call from any static constructor or destructor, so what the hooks share is made at
// its first use, and never destroyed.
template <class State>
State& lasting() {
  static auto* const state = new State();
  return *state;
}

}  // namespace what_if
}  // namespace gpusweep
