#include "kernel_spec/expression.hpp"

#include "support/catch.hpp"

namespace gpusweep::sdk {
namespace {

double value_of(const std::string& text, arithmetic mode = arithmetic::whole) {
  return evaluate(
      text, [](const std::string& name) { return name == "width" ? 1920.0 : 16.0; }, mode);
}

TEST_CASE("expressions follow the usual precedence") {
  CHECK(value_of("2 + 3 * 4") == 14);
  CHECK(value_of("2 * 2^3^2") == 1024);
  CHECK(value_of("-2^2") == -4);
  CHECK(value_of("10 - 3 - 2") == 5);
  CHECK(value_of("1Ki + 1_000 + 1e2") == 2124);
  CHECK(value_of("min(width, 7) + max(1, 2) + log2(threads.x) + width % 7") == 15);
}

TEST_CASE("whole numbers divide as in C, except inside ceil") {
  CHECK(value_of("(width + 255) / 256") == 8);
  CHECK(value_of("width / 256") == 7);
  CHECK(value_of("ceil(width / 256)") == 8);
  CHECK(value_of("width / 256", arithmetic::real) == 7.5);
}

TEST_CASE("a malformed expression is refused") {
  const std::string text = GENERATE(as<std::string>(), "", "1 +", "(1", "1 2", "1 / 0", "sin(1)",
                                    "min()", "a $ b", std::string(100000, '('));
  CHECK_THROWS_AS(value_of(text), std::invalid_argument);
}

}  // namespace
}  // namespace gpusweep::sdk
