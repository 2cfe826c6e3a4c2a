#include "sdk/cuda/subjects/host_function.hpp"

#include <dlfcn.h>
#include <map>

#include "sdk/jit/program_text.hpp"
#include "support/failure.hpp"
#include "support/machine_fault.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

std::vector<void*>& idle_copies_of(const compiled_program& library, const std::string& sizes) {
  static std::map<const compiled_program*, std::map<std::string, std::vector<void*>>> idle;
  return idle[&library][sizes];
}

[[noreturn]] void fail_function(const std::string& cause) {
  if (!machine_fault_in(cause).empty()) throw machine_fault(cause);
  throw std::runtime_error(cause);
}

void* take_copy(const compiled_program& library, const std::string& sizes) {
  std::vector<void*>& idle = idle_copies_of(library, sizes);
  if (!idle.empty()) {
    void* const handle = idle.back();
    idle.pop_back();
    return handle;
  }
  const work_directory scratch;
  const std::string path = scratch.path() + "/call.so";
  write_file(path, library.image);
  if (!library.other_code.empty()) write_file(path + ".fatbin", library.other_code);
  void* const handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): subjects are made by one thread
  if (handle == nullptr) fail_function(concat("can't load the function: ", dlerror()));
  return handle;
}

}  // namespace

host_function::host_function(const compiled_program& library, std::string name, std::string sizes)
    : library_(&library),
      name_(std::move(name)),
      sizes_(std::move(sizes)),
      handle_(take_copy(library, sizes_)),
      entry_(reinterpret_cast<const char* (*)(void**)>(dlsym(handle_, call_entry))) {}

host_function::~host_function() {
  if (!sizes_.empty()) idle_copies_of(*library_, sizes_).push_back(handle_);
}

void host_function::launch(const grid& /*shape*/, cudaStream_t /*stream*/, void** arguments) const {
  if (const char* failure = entry_(arguments)) fail_function(concat(name_, ' ', failure));
}

void* host_function::symbol(std::size_t number) const {
  const auto find = reinterpret_cast<void* (*)(int)>(dlsym(handle_, symbol_marker));
  if (void* const address = find(static_cast<int>(number))) return address;
  throw std::runtime_error(
      concat("symbol ", number + 1, " of ", name_, " is no __constant__ or __device__ variable"));
}

}  // namespace sdk
}  // namespace gpusweep
