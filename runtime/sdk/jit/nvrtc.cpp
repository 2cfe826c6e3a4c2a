#include <functional>

#include "sdk/jit/compiler.hpp"
#include "sdk/jit/device_headers.hpp"
#include "support/failure.hpp"
#include "support/system.hpp"
#include "support/toolkit.hpp"

namespace gpusweep {
namespace sdk {
namespace {

class nvrtc : public compiler {
 public:
  explicit nvrtc(toolkit_library library) : library_(std::move(library)) {
    library_.call("nvrtcVersion", &major_, &minor_);
  }

  std::string name() const override { return concat("NVRTC ", major_, '.', minor_); }

  compiled_program compile(const compile_job& job) const override {
    const char* const* no_headers = nullptr;
    const std::string text = read_file(job.main_file);
    void* program = nullptr;
    library_.call("nvrtcCreateProgram", &program, text.c_str(), job.main_file.c_str(), 0,
                  no_headers, no_headers);
    const std::unique_ptr<void, std::function<void(void*)>> owner(
        program, [this](void* done) { library_.call("nvrtcDestroyProgram", &done); });
    library_.call("nvrtcAddNameExpression", program, job.function.c_str());

    const std::vector<std::string> options = all_options(job);
    std::vector<const char*> words;
    words.reserve(options.size());
    for (const std::string& each : options) words.push_back(each.c_str());
    compiled_program made;
    const char* entry = nullptr;
    if (library_.call("nvrtcCompileProgram", program, static_cast<int>(words.size()),
                      words.data()) != 0 ||
        library_.call("nvrtcGetLoweredName", program, job.function.c_str(), &entry) != 0) {
      throw compile_error(text_of(program, "nvrtcGetProgramLog"));
    }
    made.warnings = text_of(program, "nvrtcGetProgramLog");
    made.entry = entry;
    made.ptx = text_of(program, "nvrtcGetPTX");
    made.image = makes_cubins() ? bytes_of(program, "nvrtcGetCUBIN") : made.ptx;
    return made;
  }

 private:
  // A cubin also runs under a driver that is older than NVRTC.
  bool makes_cubins() const { return library_.has("nvrtcGetCUBIN"); }

  std::vector<std::string> all_options(const compile_job& job) const {
    std::vector<std::string> options = options_for(job, major_);
    options.push_back(
        concat("--gpu-architecture=", makes_cubins() ? "sm_" : "compute_", job.architecture));
    options.emplace_back("--device-as-default-execution-space");

    const std::string stand_ins = job.directory + "/standard";
    for (const auto& each : standard_headers())
      write_file(concat(stand_ins, '/', each.first), each.second);
    options.push_back("-I" + stand_ins);
    options.emplace_back("--pre-include=cstdint");  // as nvcc's own headers bring these along

    // CUDA's own headers, such as cuda_fp16.h: first of the toolkit that this library belongs to.
    std::vector<std::string> roots = toolkit_roots();
    roots.insert(roots.begin(), directory_of(directory_of(library_.path_of("nvrtcVersion"))));
    for (const std::string& root : roots) {
      if (!file_exists(root + "/include/cuda_fp16.h")) continue;
      options.push_back(concat("-I", root, "/include"));
      options.push_back(concat("-I", root, "/include/cccl"));
      break;
    }
    return options;
  }

  std::string bytes_of(void* program, const std::string& getter) const {
    std::size_t size = 0;
    library_.call((getter + "Size").c_str(), program, &size);
    std::string bytes(size, '\0');
    if (size > 0) library_.call(getter.c_str(), program, &bytes.front());
    return bytes;
  }

  std::string text_of(void* program, const std::string& getter) const {
    const std::string bytes = bytes_of(program, getter);
    return bytes.substr(0, bytes.find('\0'));
  }

  toolkit_library library_;
  int major_ = 0;
  int minor_ = 0;
};

}  // namespace

std::unique_ptr<compiler> find_nvrtc() {
  toolkit_library library("nvrtc", "GPUSWEEP_NVRTC");
  // Before CUDA 8 it couldn't name a C++ function.
  if (!library.has("nvrtcAddNameExpression")) return nullptr;
  return std::unique_ptr<compiler>(new nvrtc(std::move(library)));
}

}  // namespace sdk
}  // namespace gpusweep
