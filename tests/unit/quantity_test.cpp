#include "base/quantity.hpp"

#include "base/error.hpp"
#include "support/catch.hpp"

namespace gpusweep::test {
namespace {

using namespace std::chrono_literals;

TEST_CASE("every spelling of a count is one value") {
  for (const char* text :
       {"1048576", "2^20", "2 ^ 20", "1_048_576", "1Mi", "1024Ki", "1 mi", "+1048576"}) {
    CAPTURE(text);
    CHECK(parse_count(text) == 1048576);
  }
  CHECK(parse_count("010") == 10);
  CHECK(parse_count("1e6") == 1000000);
  CHECK(parse_count("1.1k") == 1100);
}

TEST_CASE("what is no whole number is refused") {
  for (const char* text : {"", "1.5", "1m", "ten", "1,000", "0x10", "2^", "_1", "1__0", "nan",
                           "inf", "2^64", "1e999", "2^9999"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(parse_count(text), input_error);
  }
}

TEST_CASE("sizes tell binary prefixes from decimal ones") {
  CHECK(parse_bytes("48KiB") == 49152);
  CHECK(parse_bytes("48 kB") == 48000);
  CHECK(parse_bytes("1.5MB") == 1500000);
  CHECK(parse_bytes("512") == 512);
}

TEST_CASE("a duration needs a unit unless it is zero") {
  CHECK(parse_duration("2us") == 2us);
  CHECK(parse_duration("2 \u00B5s") == 2us);
  CHECK(parse_duration("0.0011ms") == 1100ns);
  CHECK(parse_duration("1.5min") == 90s);
  CHECK(parse_duration("0") == 0ns);
  CHECK_THROWS_WITH(parse_duration("30"), has_text("a number and a unit"));
  CHECK_THROWS_WITH(parse_duration("-1s"), has_text("negative"));
  CHECK_THROWS_WITH(parse_duration("0.5ns"), has_text("whole number of nanoseconds"));
}

TEST_CASE("a duration is spelt in the largest unit that keeps it whole") {
  CHECK(duration_text(2000ns) == "2us");
  CHECK(duration_text(1500ns) == "1500ns");
  CHECK(duration_text(120s) == "120s");
}

}  // namespace
}  // namespace gpusweep::test
