#include <functional>

#include "sdk/jit/compiler.hpp"
#include "sdk/jit/device_headers.hpp"
#include "sdk/jit/header_inputs.hpp"
#include "support/failure.hpp"
#include "support/machine_fault.hpp"
#include "support/system.hpp"
#include "support/toolkit.hpp"

namespace gpusweep {
namespace sdk {
namespace {

const int nvrtc_out_of_memory = 1;

// NVRTC has only -I, so the folders come in the order in which nvcc's host compiler searches them.
std::vector<std::string> folders_for_nvrtc(const compile_job& job) {
  std::vector<std::string> folders;
  for (const std::string name : {"-iquote", "-I", "-isystem", "-idirafter"}) {
    for (const option_tool tool : {option_tool::host_compiler, option_tool::nvcc}) {
      for (const compiler_option& each : job.options) {
        if (each.name == name && each.tool == tool) folders.push_back(each.value);
      }
    }
  }
  return folders;
}

class nvrtc : public compiler {
 public:
  explicit nvrtc(toolkit_library library) : library_(std::move(library)) {
    library_.call("nvrtcVersion", &major_, &minor_);
  }

  std::string name() const override { return concat("NVRTC ", major_, '.', minor_); }

  std::string identity() const override { return name() + ' ' + library_.path_of("nvrtcVersion"); }

  compiled_program compile(const compile_job& job, build_inputs& read) const override {
    const char* const* no_headers = nullptr;
    const std::string text = read_file(job.main_file);
    void* program = nullptr;
    library_.call("nvrtcCreateProgram", &program, text.c_str(), job.main_file.c_str(), 0,
                  no_headers, no_headers);
    const std::unique_ptr<void, std::function<void(void*)>> owner(
        program, [this](void* done) { library_.call("nvrtcDestroyProgram", &done); });
    library_.call("nvrtcAddNameExpression", program, job.function.c_str());

    const std::vector<std::string> folders = all_folders(job);
    const std::vector<std::string> options = all_options(job, folders);
    std::vector<const char*> words;
    words.reserve(options.size());
    for (const std::string& each : options) words.push_back(each.c_str());
    compiled_program made;
    const char* entry = nullptr;
    const int result =
        library_.call("nvrtcCompileProgram", program, static_cast<int>(words.size()), words.data());
    if (result == nvrtc_out_of_memory) throw machine_fault("NVRTC ran out of memory");
    if (result != 0 ||
        library_.call("nvrtcGetLoweredName", program, job.function.c_str(), &entry) != 0) {
      throw compile_error(text_of(program, "nvrtcGetProgramLog"));
    }
    made.warnings = text_of(program, "nvrtcGetProgramLog");
    made.entry = entry;
    made.ptx = text_of(program, "nvrtcGetPTX");
    made.image = makes_cubins() ? bytes_of(program, "nvrtcGetCUBIN") : made.ptx;
    // NVRTC can't say what it has read.
    add_reachable_headers(job, folders, read);
    read.add_read(library_.path_of("nvrtcVersion"));
    return made;
  }

 private:
  // A cubin also runs under a driver that is older than NVRTC.
  bool makes_cubins() const { return library_.has("nvrtcGetCUBIN"); }

  std::vector<std::string> all_options(const compile_job& job,
                                       const std::vector<std::string>& folders) const {
    // It has much that nvcc's own headers bring along.
    std::vector<std::string> options = {"--pre-include=cstdint"};
    for (const compiler_option& each : job.options) {
      if (each.kind == option_kind::header) options.push_back("--pre-include=" + each.value);
      if (each.kind == option_kind::other || each.kind == option_kind::macro)
        options.push_back(word_for(each));
    }
    if (!has_option(job, "-std")) options.push_back(default_dialect(major_));
    options.push_back(
        concat("--gpu-architecture=", makes_cubins() ? "sm_" : "compute_", job.architecture));
    options.emplace_back("--device-as-default-execution-space");
    for (const std::string& each : folders) options.push_back("-I" + each);
    return options;
  }

  std::vector<std::string> all_folders(const compile_job& job) const {
    std::vector<std::string> folders = folders_for_nvrtc(job);
    const std::string stand_ins = job.directory + "/standard";
    for (const auto& each : standard_headers())
      write_file(concat(stand_ins, '/', each.first), each.second);
    folders.push_back(stand_ins);

    // CUDA's own headers, such as cuda_fp16.h: first of the toolkit that this library belongs to.
    std::vector<std::string> roots = toolkit_roots();
    roots.insert(roots.begin(), directory_of(directory_of(library_.path_of("nvrtcVersion"))));
    for (const std::string& root : roots) {
      if (!file_exists(root + "/include/cuda_fp16.h")) continue;
      folders.insert(folders.end(), {root + "/include", root + "/include/cccl"});
      break;
    }
    return folders;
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
