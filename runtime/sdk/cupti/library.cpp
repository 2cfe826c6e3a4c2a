#include "sdk/cupti/library.hpp"

#include "support/failure.hpp"
#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {
namespace {

std::string fix_for(const std::string& error) {
  if (contains(error, "INSUFFICIENT_PRIVILEGES")) {
    return "; run as root, or let every user read counters with the driver's option "
           "NVreg_RestrictProfilingToAdminUsers=0";
  }
  if (contains(error, "HARDWARE_BUSY") || contains(error, "MULTIPLE_SUBSCRIBERS"))
    return "; stop the other profiler, or pause DCGM with `dcgmi profile --pause`";
  return "";
}

}  // namespace

const toolkit_library& cupti_library() {
  static const toolkit_library loaded("cupti", "GPUSWEEP_CUPTI");
  return loaded;
}

void check_cupti(int result) {
  if (result == 0) return;
  const char* name = nullptr;
  cupti_library().call("cuptiGetResultString", result, &name);
  const std::string error = name != nullptr ? name : concat(result);
  throw unsupported(concat("CUPTI answers ", error, fix_for(error)));
}

}  // namespace sdk
}  // namespace gpusweep
