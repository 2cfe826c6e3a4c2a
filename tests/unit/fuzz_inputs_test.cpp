#include "fuzz/parsers.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("the fuzzers' seeds and past finds break no parser") {
  for (const auto& [name, parse] : fuzzed_parsers()) {
    for (const auto& input :
         fs::directory_iterator(source_directory() / "tests/fuzz/inputs" / name)) {
      CAPTURE(input.path());
      CHECK_NOTHROW(parse(read(input.path())));
    }
  }
}

}  // namespace
}  // namespace gpusweep::test
