#include "sdk/program/inside/printed_results.hpp"

#include "support/catch.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("a printed line loses its timings, and keeps its results") {
  const auto [line, kept] = GENERATE(Catch::Generators::table<std::string, std::string>(
      {{"sum 55 in 3.2 ms", "sum 55 in #"},
       {"sum 55 in  980us", "sum 55 in #"},
       {"Elapsed time: 1.5e-3, checksum=42", "Elapsed time: #, checksum=42"},
       {"ms 221.4", "ms #"},
       {"1,234.5 GB/s at size 1024", " #/s at size 1024"},
       {"GB/s: 900 max error 0.25", "GB/s: # max error 0.25"},
       {"[12:30:05] loss 0.125, 30 fps", "[ #] loss 0.125, #"},
       {"12.5 GFLOPS, 3 mismatches", " #, 3 mismatches"},
       {"x = 3, s = 4.", "x = 3, s = 4."}}));
  CHECK(sdk::without_timings(line) == kept);
}

TEST_CASE("an execution's lines are sorted and limited, and a progress bar leaves its last") {
  sdk::printed_results printed(3);
  for (const std::string part : {"b\r", "\n10%\r5", "0%\r100%\n\na\nc\n"})
    printed.add(part.data(), part.size());
  CHECK(printed.finish() == std::vector<std::string>{"100%", "a", "b"});
}

}  // namespace
}  // namespace gpusweep::test
