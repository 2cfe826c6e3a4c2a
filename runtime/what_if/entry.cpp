// gpusweep-what_if.so, which LD_PRELOAD puts into a program to change one of its habits
// (protocol/what_if.hpp). It never prints.
//
// A program reaches the driver in three ways, and each leads here. It links to it, or asks dlsym
// for each function, as a runtime before CUDA 11.3 does, or asks cuGetProcAddress, as later ones
// do.
#include <dlfcn.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <cstdlib>
#include <cstring>

#include "what_if/hooked_functions.hpp"
#include "what_if/hooks.hpp"
#include "what_if/pinning.hpp"

#define GPUSWEEP_EXPORTED extern "C" __attribute__((visibility("default")))

// NOLINTBEGIN(readability-identifier-naming,bugprone-macro-parentheses): the driver's names
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,misc-use-internal-linkage)
namespace gpusweep {
namespace what_if {

#define GPUSWEEP_DEFINE(symbol, is_per_thread, parameters, arguments, hook)             \
  GPUSWEEP_EXPORTED result symbol parameters {                                          \
    const auto meant = [](handle named) { return stream_meant(named, is_per_thread); }; \
    static_cast<void>(meant);                                                           \
    const driver_function real = GPUSWEEP_DRIVER(symbol);                               \
    const auto as_asked = [&] { return real arguments; };                               \
    const asked_call call(&as_asked);                                                   \
    return hook;                                                                        \
  }
#define GPUSWEEP_DEFINE_PLAIN(name, version, symbol, ...) \
  GPUSWEEP_DEFINE(symbol, false, __VA_ARGS__)
#define GPUSWEEP_DEFINE_STREAMED(name, version, symbol, own_version, own_symbol, ...) \
  GPUSWEEP_DEFINE(symbol, false, __VA_ARGS__) GPUSWEEP_DEFINE(own_symbol, true, __VA_ARGS__)
GPUSWEEP_HOOKED_FUNCTIONS(GPUSWEEP_DEFINE_PLAIN, GPUSWEEP_DEFINE_STREAMED)

GPUSWEEP_EXPORTED result cuGetProcAddress(const char* name, void** given, int version,
                                          std::uint64_t flags);
GPUSWEEP_EXPORTED result cuGetProcAddress_v2(const char* name, void** given, int version,
                                             std::uint64_t flags, int* status);

namespace {

struct hooked_function {
  const char* name;
  int version;
  std::uint64_t flags;  // for cuGetProcAddress
  const char* symbol;
  void* ours;
};

// Ours for the first function that fits, if the driver has it too. Otherwise the driver's.
template <class Fits>
void* stand_in_for(void* drivers, const Fits& fits) {
#define GPUSWEEP_ROW(name, version, flags, symbol) \
  {#name, version, flags, #symbol, reinterpret_cast<void*>(&symbol)},
#define GPUSWEEP_ROW_PLAIN(name, version, symbol, ...) GPUSWEEP_ROW(name, version, 0, symbol)
#define GPUSWEEP_ROW_STREAMED(name, version, symbol, own_version, own_symbol, ...) \
  GPUSWEEP_ROW(name, version, 0, symbol) GPUSWEEP_ROW(name, own_version, 2, own_symbol)
  static const hooked_function all[] = {
      GPUSWEEP_ROW(cuGetProcAddress, 11030, 0, cuGetProcAddress)
          GPUSWEEP_ROW(cuGetProcAddress, 12000, 0, cuGetProcAddress_v2)
              GPUSWEEP_HOOKED_FUNCTIONS(GPUSWEEP_ROW_PLAIN, GPUSWEEP_ROW_STREAMED)};
  for (const hooked_function& each : all) {
    if (fits(each) && driver_symbol(each.symbol) != nullptr) return each.ours;
  }
  return drivers;
}

// A later version may have other parameters than ours. So ours stands in only for the very function
// that the driver gives for our version.
result give_ours(result answer, const char* name, void** given) {
  if (answer != success || given == nullptr || *given == nullptr) return answer;
  *given = stand_in_for(*given, [&](const hooked_function& each) -> bool {
    void* drivers = nullptr;
    return std::strcmp(each.name, name) == 0 &&
           GPUSWEEP_DRIVER(cuGetProcAddress)(name, &drivers, each.version, each.flags) == success &&
           drivers == *given;
  });
  return answer;
}

void* symbol_or_ours(void* library, const char* name) {
  void* const found = real_dlsym()(library, name);
  if (found == nullptr) return nullptr;
  return stand_in_for(found, [&](const hooked_function& each) {
    return std::strcmp(each.symbol, name) == 0 && driver_symbol(name) == found;
  });
}

// Looking it up may free memory too, which then gives null.
void* next_symbol(std::atomic<void*>& known, const char* name) {
  static __thread bool is_looking __attribute__((tls_model("initial-exec"))) = false;
  if (known.load(std::memory_order_relaxed) == nullptr && !is_looking) {
    is_looking = true;
    known = real_dlsym()(RTLD_NEXT, name);
    is_looking = false;
  }
  return known.load(std::memory_order_relaxed);
}

void unpin_block(void* block) {
  if (!has_pinned_any() || block == nullptr) return;
  const std::size_t bytes = malloc_usable_size(block);
  if (bytes >= least_pinned_bytes) unpin(reinterpret_cast<address>(block), bytes);
}

}  // namespace

result cuGetProcAddress(const char* name, void** given, int version, std::uint64_t flags) {
  return give_ours(GPUSWEEP_DRIVER(cuGetProcAddress)(name, given, version, flags), name, given);
}

result cuGetProcAddress_v2(const char* name, void** given, int version, std::uint64_t flags,
                           int* status) {
  return give_ours(GPUSWEEP_DRIVER(cuGetProcAddress_v2)(name, given, version, flags, status), name,
                   given);
}

}  // namespace what_if
}  // namespace gpusweep

namespace what_if = gpusweep::what_if;

// What RTLD_NEXT and RTLD_DEFAULT mean depends on the caller, so this must end in a tail call. The
// build always optimises this file, and under its own name the function would be noexcept, which
// rules one out.
GPUSWEEP_EXPORTED void* our_dlsym(void* library, const char* name) __asm__("dlsym");
void* our_dlsym(void* library, const char* name) {
  const bool may_be_drivers =
      library != RTLD_NEXT && library != RTLD_DEFAULT && std::strncmp(name, "cu", 2) == 0;
  return (may_be_drivers ? what_if::symbol_or_ours : what_if::real_dlsym())(library, name);
}

GPUSWEEP_EXPORTED void free(void* block) noexcept {
  static std::atomic<void*> known{nullptr};
  what_if::unpin_block(block);
  void* const real = what_if::next_symbol(known, "free");
  if (real != nullptr) reinterpret_cast<void (*)(void*)>(real)(block);
}

GPUSWEEP_EXPORTED void* realloc(void* block, std::size_t bytes) noexcept {
  static std::atomic<void*> known{nullptr};
  what_if::unpin_block(block);
  void* const real = what_if::next_symbol(known, "realloc");
  return real != nullptr ? reinterpret_cast<void* (*)(void*, std::size_t)>(real)(block, bytes)
                         : nullptr;
}

GPUSWEEP_EXPORTED int munmap(void* start, std::size_t bytes) noexcept {
  static std::atomic<void*> known{nullptr};
  what_if::unpin(reinterpret_cast<what_if::address>(start), bytes);
  void* const real = what_if::next_symbol(known, "munmap");
  return real != nullptr ? reinterpret_cast<int (*)(void*, std::size_t)>(real)(start, bytes)
                         : static_cast<int>(syscall(SYS_munmap, start, bytes));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,misc-use-internal-linkage)
// NOLINTEND(readability-identifier-naming,bugprone-macro-parentheses)
