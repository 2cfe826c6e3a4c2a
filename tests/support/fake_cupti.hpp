#pragma once

#include "support/catch.hpp"
#include "support/sandbox.hpp"

#define SKIP_WITHOUT_CUPTI() \
  SKIP_UNLESS(fs::exists(build_directory() / "tests/libfake_cupti.so"), "no cupti.h")

namespace gpusweep::test {

// Its runs find a stand-in for CUPTI.
class sandbox_with_cupti : public sandbox {
 public:
  sandbox_with_cupti() { env["GPUSWEEP_CUPTI"] = build_directory() / "tests/libfake_cupti.so"; }
};

}  // namespace gpusweep::test
