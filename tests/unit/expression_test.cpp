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

TEST_CASE("comparisons and logic give 1 or 0, and bind more loosely than arithmetic") {
  CHECK(value_of("width % 256 == 128") == 1);
  CHECK(value_of("(1 < 2) + (2 <= 2) + (3 > 3) + (3 >= 4) + (1 != 2)") == 3);
  CHECK(value_of("1 or 0 and 0") == 1);
  CHECK(value_of("7 && 0 || 5") == 1);
  CHECK(value_of("not 2 == 3") == 1);
  CHECK(value_of("!2 == 3") == 0);
  CHECK(value_of("2ms > 1500us and true") == 1);
}

TEST_CASE("the right of `and` and `or` is skipped where the left decides") {
  CHECK(value_of("0 and 1 / 0 > 1") == 0);
  const expression rule("blocks == 'auto' or blocks < 100");
  CHECK(rule.evaluate({operand("auto")}, arithmetic::whole) == 1);
  CHECK(rule.evaluate({operand("64")}, arithmetic::whole) == 1);
  CHECK(rule.evaluate({operand("1Ki")}, arithmetic::whole) == 0);
  CHECK_THROWS_WITH(rule.evaluate({operand("2/sm")}, arithmetic::whole),
                    "blocks is 2/sm, which is no number");
}

TEST_CASE("words are compared as text") {
  const expression rule("memory != 'zero_copy' or \"half\" == T");
  CHECK(rule.variables() == std::vector<std::string>{"memory", "T"});
  CHECK(rule.evaluate({operand("zero_copy"), operand("float")}, arithmetic::whole) == 0);
  CHECK(rule.evaluate({operand("zero_copy"), operand("half")}, arithmetic::whole) == 1);
  CHECK(rule.compared_words() ==
        std::vector<std::pair<std::string, std::string>>{{"memory", "zero_copy"}, {"T", "half"}});
}

TEST_CASE("a malformed expression is refused") {
  const std::string text = GENERATE(as<std::string>(), "", "1 +", "(1", "1 2", "1 / 0", "sin(1)",
                                    "min()", "a $ b", "a = 1", "1 < a < 3", "'a", "'a' + 1",
                                    "1 and", std::string(100000, '!'), std::string(100000, '('));
  CHECK_THROWS_AS(value_of(text), std::invalid_argument);
}

}  // namespace
}  // namespace gpusweep::sdk
