#include "support/catch.hpp"
#include "support/experiments.hpp"
#include "support/sandbox.hpp"

namespace gpusweep::test {
namespace {

std::string with_claim(const std::string& claim) {
  return "plugin: scripted\nmatrix: {level: [100, 200], slope: 1, include: [{level: 300, "
         "behaviour: unsupported}]}\n"
         "expect:\n  - {claim: It is so, metric: reading, " +
         claim + "}\n";
}

TEST_CASE("a false claim fails and exits 1, and only a false one") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"of: {level: 200}, over: {level: 100}, above: 1.5", "holds"},
      {"of: {level: 200}, over: {level: 100}, above: 3", "fails"},
      {"of: {level: 200}, over: {level: 100}, above: 1, below: 1.5", "fails"},
      {"of: {level: 100}, below: 0.2ms", "holds"},
      {"of: {level: 100}, below: 104us", "inconclusive"},
      {"of: {level: 100}, below: 50us, when: {integrated: no}", "not_applicable"},
      {"of: {level: 300}, below: 50us", "not_applicable"},
      {"of: {level: 100}, below: 50us, statistic: p99", "inconclusive"}};
  for (const auto& [claim, verdict] : cases) {
    CAPTURE(claim);
    sandbox box;
    const finished done = box.sweep(with_claim(claim));
    CHECK(box.query("SELECT verdict FROM claims") == words{verdict});
    CHECK(done.status == (verdict == "fails" ? 1 : 0));
    CHECK_THAT(done.out, has_text(verdict + ": It is so"));
  }
}

TEST_CASE("a claim on the tail uses p99") {
  sandbox box;
  // Samples run from 99 to 140, and their median is 119.5.
  CHECK(box.sweep(with_claim("of: {level: 100}, statistic: p99, below: 130us"), {"--rounds", "40"})
            .status == 1);
  CHECK(box.number("SELECT value FROM claims") == Approx(139));
}

TEST_CASE("a claim that can't be checked is an input error") {
  CHECK_THAT(refusal(with_claim("of: {level: 7}, above: 1us")),
             has_text("sweep.yaml:4:44: this claim matches no cell"));
  CHECK_THAT(refusal(with_claim("over: {level: 7}, above: 1")), has_text("`over` matches no cell"));
  CHECK_THAT(refusal(with_claim("above: 5")), has_text("carries its unit"));
  CHECK_THAT(refusal(with_claim("of: {}")), has_text("needs `above` or `below`"));
  CHECK_THAT(refusal(with_claim("when: {integrate: true}, above: 1us")),
             has_text(R"(did you mean "integrated")"));
}

}  // namespace
}  // namespace gpusweep::test
