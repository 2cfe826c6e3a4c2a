// libFuzzer's entry point, for the parser that GPUSWEEP_PARSER names. scripts/fuzz runs it.
#include <cstdint>

#include "base/system/host.hpp"
#include "fuzz/parsers.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto& parse =
      gpusweep::test::fuzzed_parsers().at(gpusweep::environment_variable("GPUSWEEP_PARSER"));
  parse(std::string(data, data + size));
  return 0;
}
