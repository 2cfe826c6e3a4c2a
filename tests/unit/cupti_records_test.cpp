#include "sdk/trace/cupti_records.hpp"

#include <cstddef>

#include "support/catch.hpp"

#if __has_include(<cupti.h>)
#include <cupti.h>
#endif

namespace gpusweep::sdk::cupti {
namespace {

TEST_CASE("our view of CUPTI's records is the installed header's") {
#if defined(CUPTI_API_VERSION) && CUPTI_API_VERSION >= 18
  CHECK(memcpy_kind == CUPTI_ACTIVITY_KIND_MEMCPY);
  CHECK(memset_kind == CUPTI_ACTIVITY_KIND_MEMSET);
  CHECK(driver_kind == CUPTI_ACTIVITY_KIND_DRIVER);
  CHECK(runtime_kind == CUPTI_ACTIVITY_KIND_RUNTIME);
  CHECK(concurrent_kernel_kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  CHECK(driver_domain == CUPTI_CB_DOMAIN_DRIVER_API);
  CHECK(runtime_domain == CUPTI_CB_DOMAIN_RUNTIME_API);
  CHECK(host_to_device == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD);
  CHECK(device_to_host == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH);

  CHECK(offsetof(kernel_record, start) == offsetof(CUpti_ActivityKernel9, start));
  CHECK(offsetof(kernel_record, end) == offsetof(CUpti_ActivityKernel9, end));
  CHECK(offsetof(kernel_record, stream) == offsetof(CUpti_ActivityKernel9, streamId));
  CHECK(offsetof(kernel_record, name) == offsetof(CUpti_ActivityKernel9, name));
  CHECK(offsetof(copy_record, direction) == offsetof(CUpti_ActivityMemcpy5, copyKind));
  CHECK(offsetof(copy_record, bytes) == offsetof(CUpti_ActivityMemcpy5, bytes));
  CHECK(offsetof(copy_record, start) == offsetof(CUpti_ActivityMemcpy5, start));
  CHECK(offsetof(copy_record, stream) == offsetof(CUpti_ActivityMemcpy5, streamId));
  CHECK(offsetof(copy_record, bytes) == offsetof(CUpti_ActivityMemset4, bytes));
  CHECK(offsetof(copy_record, start) == offsetof(CUpti_ActivityMemset4, start));
  CHECK(offsetof(copy_record, stream) == offsetof(CUpti_ActivityMemset4, streamId));
  CHECK(offsetof(call_record, function) == offsetof(CUpti_ActivityAPI, cbid));
  CHECK(offsetof(call_record, start) == offsetof(CUpti_ActivityAPI, start));
  CHECK(offsetof(call_record, thread) == offsetof(CUpti_ActivityAPI, threadId));
#else
  WARN("SKIPPED: no cupti.h of CUDA 12 or later");
#endif
}

}  // namespace
}  // namespace gpusweep::sdk::cupti
