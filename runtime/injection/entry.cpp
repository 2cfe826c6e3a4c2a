// gpusweep-injection.so. The CUDA driver loads the library that CUDA_INJECTION64_PATH names into a
// program as it initialises, and calls InitializeInjection(). This one traces the program's
// kernels, copies and waits, and leaves the trace when the process exits. For `diagnose`, it
// records all that the program does, and for `capture` it takes launches out of it. It never
// prints, and never fails the program.
#include <link.h>
#include <unistd.h>
#include <algorithm>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <mutex>

#include "injection/launch_sample.hpp"
#include "injection/recorded_process.hpp"
#include "protocol/capture.hpp"
#include "protocol/records.hpp"
#include "sdk/cupti/capture/launch_hooks.hpp"
#include "sdk/cupti/library.hpp"
#include "sdk/cupti/tracer.hpp"
#include "support/strings.hpp"
#include "support/system.hpp"

namespace gpusweep {
namespace sdk {
namespace {

// PyTorch brings its own CUPTI, and two copies in one process would compete for the driver.
void prefer_loaded_cupti() {
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* /*data*/) -> int {
        if (!contains(library->dlpi_name, "/libcupti.so")) return 0;
        // NOLINTNEXTLINE(concurrency-mt-unsafe): the variable is set already, so nothing moves
        setenv("GPUSWEEP_CUPTI", library->dlpi_name, 1);
        return 1;
      },
      nullptr);
}

class traced_process : public tracer::listener {
 public:
  explicit traced_process(const std::string& directory)
      : file_(directory + '/' + std::to_string(process_) + ".trace") {}

  bool begin() {
    try {
      tracer::stream_to(*this);
      tracing_.reset(new tracer(tracer::extent::with_copies_and_waits));
      return true;
    } catch (const std::exception& error) {
      leave({{}, error.what()});
      return false;
    }
  }

  // A process that only opened the GPU may end as it likes, so this waits for its first work.
  void on_first_record() override {
    leave(
        {{}, "a process of the program used the GPU, and ended without running its exit handlers"});
  }

  void on_event(const trace_event& seen) override { launches_.add(seen); }

  void end() const {
    if (getpid() != process_) return;  // a forked child, which has only a copy of the records
    try {
      tracer::end_stream();
      leave(launches_.recorded());
    } catch (const std::exception& error) {
      leave({{}, error.what()});
    }
  }

 private:
  void leave(const protocol::trace& recorded) const {
    try {
      write_file(file_, protocol::text_of(recorded));
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): there is nobody to tell
    }
  }

  pid_t process_ = getpid();
  std::string file_;
  std::unique_ptr<tracer> tracing_;
  launch_sample launches_;
};

void capture_into(const std::string& directory) {
  try {
    capture_launches(directory);
  } catch (const std::exception& error) {
    std::ofstream(directory + '/' + protocol::refusal_attachment) << error.what();
  }
}

void inject() {
  prefer_loaded_cupti();
  const std::string for_captures = environment_value(protocol::capture_directory_variable);
  if (!for_captures.empty()) {
    static std::once_flag once;
    std::call_once(once, capture_into, for_captures);
    return;
  }
  const std::string for_records = environment_value(protocol::records_directory_variable);
  if (!for_records.empty()) {
    static std::once_flag once;
    std::call_once(once, record_process, for_records);
    return;
  }
  const std::string directory = environment_value(protocol::trace_directory_variable);
  if (directory.empty()) return;
  // Never destroyed, since CUPTI's thread may outlive this library's statics.
  static auto* const process = new traced_process(directory);
  // Handlers run in reverse, so this one comes before the end of what begin() has set up.
  static const bool is_tracing = process->begin() && std::atexit([] { process->end(); }) == 0;
  static_cast<void>(is_tracing);
}

// NVTX must reach the CUPTI that we trace with. It may ask before the driver does.
int pass_on_to_cupti(void* nvtx) {
  try {
    prefer_loaded_cupti();
    return std::max(0, cupti_library().try_call("InitializeInjectionNvtx2", nvtx));
  } catch (const std::exception&) {
    return 0;
  }
}

}  // namespace
}  // namespace sdk
}  // namespace gpusweep

// NOLINTNEXTLINE(readability-identifier-naming): the driver's name for it
extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  gpusweep::sdk::inject();
  return 1;
}

// NOLINTNEXTLINE(readability-identifier-naming): NVTX's name for it
extern "C" __attribute__((visibility("default"))) int InitializeInjectionNvtx2(void* nvtx) {
  return gpusweep::sdk::pass_on_to_cupti(nvtx);
}
