// Slowdowns that are easy for one way of judging to miss. The figures are test data.
#include "support/repository.hpp"

namespace gpusweep::test {
namespace {

struct printing_project : repository {
  printing_project() { configure("experiments: [.]\ntargets: {bench: {backend: cpu}}\n"); }

  void print(const std::string& script, const std::string& metric,
             const std::string& measure = "") {
    write("src/app", script);
    write("app.yaml",
          program_experiment("files: src, run: [sh, src/app, '{n}'], parameters: n" +
                                 (metric.empty() ? "" : ", metrics: {t: " + metric + "}"),
                             "n: [1, 2]", "rounds: 5, min_samples: 1" + measure));
    commit("Print");
  }

  void export_run(const std::string& file) {
    run({"run", "--target", "bench"});
    REQUIRE(run({"export", "latest", "-o", file}).status == 0);
  }
};

constexpr const char* time_in_ns = "{pattern: 't=([0-9.]+)', unit: ns}";

TEST_CASE("a night finds a slower wall time in the commit that adds the first printed metric") {
  printing_project box;
  box.print("echo t=2", "");
  REQUIRE(box.run({"nightly"}).status == 0);
  box.print("sleep 0.1; echo t=2", time_in_ns);
  const finished night = box.run({"nightly"});
  CHECK(night.status == 1);
  CHECK_THAT(night.out, has_text("regressed") && has_text("wall_time"));
  const finished judged = box.run({"diff", "latest~1", "latest", "--format", "csv"});
  CHECK_THAT(judged.err, !has_text("nothing was compared"));
  CHECK(box.columns(judged,
                    "SELECT DISTINCT metric FROM t WHERE verdict = 'regressed' AND "
                    "decides = 'true'") == words{"wall_time"});
}

TEST_CASE("a stall at any place among printed rates is a regression") {
  printing_project box;
  const auto rates = [](const char* stalled) {
    return fmt::format(
        "seq 0 49 | awk -v at=$(($$ % 50)) '{{ print \"r=\" ($1 == at ? {} : 100) }}'", stalled);
  };
  const char* const printed_rate = "{pattern: 'r=([0-9.]+)', unit: MB/s}";
  box.print(rates("100"), printed_rate);
  box.print(rates(GENERATE("1", "0")), printed_rate);
  const finished judged = box.run({"run", "--against", "HEAD^", "--target", "bench"});
  CHECK(judged.status == 1);
  CHECK_THAT(judged.out, has_text("regressed") && has_text("harmonic mean"));
}

TEST_CASE("two CSV exports keep a verdict that rests on a margin, a fine time or a failure") {
  const auto [before, after, measure, status, verdict] =
      GENERATE(Catch::Generators::table<std::string, std::string, std::string, int, std::string>(
          {{"echo t=10000", "echo t=10400", ", margin: 1%", 1, "regressed"},
           {"echo t=10000", "echo t=12000", ", margin: 30%", 0, "equivalent"},
           {"echo t=10", "echo t=30", "", 1, "regressed"},
           {"echo t=10", "[ $1 = 1 ] && echo t=10", "", 1, "not_compared"}}));
  CAPTURE(after);
  printing_project box;
  box.print(before, time_in_ns, measure);
  box.export_run("a.csv");
  box.print(after, time_in_ns, measure);
  box.export_run("b.csv");
  const finished judged = box.run({"diff", "a.csv", "b.csv", "--format", "csv"});
  CHECK(judged.status == status);
  CHECK(box.columns(judged, "SELECT verdict FROM t WHERE metric = 't' AND cell = 'n=2'") ==
        words{verdict});
}

}  // namespace
}  // namespace gpusweep::test
