#include <cstddef>

#include "support/catch.hpp"

#if __has_include(<cupti.h>)
#include <cupti.h>
#endif

namespace {

#define CHECK_IN_PLACE(Old, New, field) CHECK(offsetof(Old, field) == offsetof(New, field))

// The tracer reads the records of any version through the types of CUDA 9.
TEST_CASE("CUPTI's newer records keep the fields that the tracer reads in place") {
#if CUPTI_API_VERSION >= 18
  CHECK_IN_PLACE(CUpti_ActivityKernel4, CUpti_ActivityKernel9, start);
  CHECK_IN_PLACE(CUpti_ActivityKernel4, CUpti_ActivityKernel9, end);
  CHECK_IN_PLACE(CUpti_ActivityKernel4, CUpti_ActivityKernel9, streamId);
  CHECK_IN_PLACE(CUpti_ActivityKernel4, CUpti_ActivityKernel9, name);
  CHECK_IN_PLACE(CUpti_ActivityMemcpy, CUpti_ActivityMemcpy5, copyKind);
  CHECK_IN_PLACE(CUpti_ActivityMemcpy, CUpti_ActivityMemcpy5, bytes);
  CHECK_IN_PLACE(CUpti_ActivityMemcpy, CUpti_ActivityMemcpy5, start);
  CHECK_IN_PLACE(CUpti_ActivityMemcpy, CUpti_ActivityMemcpy5, end);
  CHECK_IN_PLACE(CUpti_ActivityMemcpy, CUpti_ActivityMemcpy5, streamId);
  CHECK_IN_PLACE(CUpti_ActivityMemset, CUpti_ActivityMemset4, bytes);
  CHECK_IN_PLACE(CUpti_ActivityMemset, CUpti_ActivityMemset4, start);
  CHECK_IN_PLACE(CUpti_ActivityMemset, CUpti_ActivityMemset4, end);
  CHECK_IN_PLACE(CUpti_ActivityMemset, CUpti_ActivityMemset4, streamId);
#else
  WARN("SKIPPED: no cupti.h of CUDA 12 or later");
#endif
}

}  // namespace
