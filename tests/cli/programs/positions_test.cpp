// Changes that the median of a printed metric hides. The program is `cat`, so they are test data.
#include "support/repository.hpp"

namespace gpusweep::test {
namespace {

// The words of `values` each get a line, whose form is `line` with # for its number.
std::string lines_of_figures(const std::string& line, const std::string& values) {
  std::string all;
  int number = 0;
  for (const std::string& each : split(values, ' '))
    all += replace_all(line, "#", std::to_string(++number)) + "t: " + each + '\n';
  return all;
}

struct printing_repository : repository {
  printing_repository(const std::string& metric, const std::string& output) {
    declare(metric);
    write("src/out", output);
    commit("Before");
  }

  void declare(const std::string& metric) {
    write("src/e.yaml",
          program_experiment(
              fmt::format("files: out, run: [cat, out], metrics: {{widgets: {{pattern: 't: "
                          "([0-9.]+)', {}}}}}",
                          metric),
              "", "rounds: 3"));
  }

  finished night() { return run({"nightly", "src/e.yaml", "--target", "cpu"}); }
  finished against() {
    return run({"run", "src/e.yaml", "--against", "HEAD", "--target", "cpu", "--format", "csv"});
  }

  void check_finding(const finished& done, const std::string& row, const std::string& note) {
    INFO(done.err);
    CHECK(done.status == 1);
    CHECK(columns(done, "SELECT verdict, round(ratio, 2) FROM t WHERE decides = 'true'") ==
          words{row});
    CHECK_THAT(done.out, has_text(note));
  }
};

TEST_CASE("a slower row that passes for a repetition regresses in every comparison") {
  std::string steady;
  for (int i = 0; i < 60; ++i) steady += "10 ";
  const auto [metric, line, before, after, row, place] =
      GENERATE_COPY(Catch::Generators::table<std::string, std::string, std::string, std::string,
                                             std::string, std::string>(
          {{"unit: ms", "", "1 2 90 3 4", "1 2 117 3 4", "regressed|1.3", "the 3rd of its 5"},
           {"unit: ms", "step # ", "10 11 12", "5 6 18", "regressed|1.5", "the 3rd of its 3"},
           {"unit: ms", "request # ", "50 5 5 5", "100 5 5 5", "regressed|2.0", "the 1st of its 4"},
           {"unit: ms", "request # ", steady + "10", steady + "13", "regressed|1.3", "the 61st"},
           {"unit: fps", "", "10 50 60", "7 50 60", "regressed|0.7", "the 1st of its 3"},
           {"unit: ms", "", "2 2 2 10", "2 2 14", "regressed|1.5", "the mean of its figures"},
           {"unit: ms", "step # ", "5 5", "5 5 5 5 5 5", "regressed|3.0", "6 instead of 2"}}));
  CAPTURE(line, before, after);
  printing_repository box(metric, lines_of_figures(line, before));
  REQUIRE(box.night().status == 0);
  box.write("src/out", lines_of_figures(line, after));
  box.check_finding(box.against(), row, place);
  const std::string guilty = box.commit("Slower");
  box.tinker(1, "src/comment");
  CHECK(box.night().status == 1);
  CHECK(box.query("SELECT verdict, round(new_value / old_value, 2) FROM nightly_changes") ==
        words{row});
  CHECK(box.query("SELECT cause, first_bad_commit FROM nightly_changes") ==
        words{"code|" + guilty});
  CHECK_THAT(read(box.path("reports/nightly.md")), has_text(place));
  box.check_finding(box.run({"diff", "1", "latest", "--format", "csv"}), row, place);
  CHECK(box.night().status == 0);
}

TEST_CASE("another number of figures passes no comparison, unless it is meant") {
  const auto [metric, after, counts] =
      GENERATE(Catch::Generators::table<std::string, std::string, std::string>(
          {{"unit: ms", "8 8 8", "3 figures instead of 4"},
           {"unit: fps", "8 8 8 8 8", "5 figures instead of 4"}}));
  printing_repository box(metric, lines_of_figures("", "8 8 8 8"));
  REQUIRE(box.night().status == 0);
  box.write("src/out", lines_of_figures("", after));
  box.check_finding(box.against(), "not_compared|1.0", counts);
  CHECK(box.run({"run", "src/e.yaml", "--against", "HEAD", "--target", "cpu", "--allow-one-sided"})
            .status == 0);
  box.commit("Other work");
  CHECK(box.run({"bisect", "src/e.yaml", "--good", "HEAD^", "--target", "cpu"}).status == 1);
  CHECK(box.night().status == 1);
  CHECK(box.query("SELECT verdict FROM nightly_changes") == words{"not_compared"});
  box.check_finding(box.run({"diff", "1", "latest", "--format", "csv"}), "not_compared|1.0",
                    counts);
  CHECK(box.night().status == 0);
}

TEST_CASE("more figures pass if they fill the same time, or come from more executions") {
  const auto [metric, after] = GENERATE(Catch::Generators::table<std::string, std::string>(
      {{"unit: ms", "4 4 4 4"}, {"unit: fps", "16 16 16 16"}}));
  printing_repository box(metric, lines_of_figures("", "8 8"));
  REQUIRE(box.night().status == 0);
  box.write("src/e.yaml",
            replace_all(read(box.path("src/e.yaml")), "rounds: 3", "rounds: 3, min_samples: 4"));
  REQUIRE(box.run({"run", "src/e.yaml", "--target", "cpu"}).status == 0);
  CHECK(box.run({"diff", "1", "latest"}).status == 0);
  box.write("src/out", lines_of_figures("", after));
  const finished done = box.against();
  CHECK(done.status == 0);
  CHECK_THAT(done.out, has_text("improved"));
}

TEST_CASE("a slower position shows where a round has more executions than before") {
  printing_repository box("unit: ms", lines_of_figures("", "1 2 90"));
  REQUIRE(box.night().status == 0);
  box.write("src/e.yaml",
            replace_all(read(box.path("src/e.yaml")), "rounds: 3", "rounds: 3, min_samples: 4"));
  box.write("src/out", lines_of_figures("", "1.3 2 90"));
  CHECK(box.night().status == 1);
  box.check_finding(box.run({"diff", "1", "2", "--format", "csv"}), "regressed|1.3",
                    "the 1st of its 3");
}

TEST_CASE("a slower position shows after a long history, in exports and after prune") {
  printing_repository box("unit: ms", lines_of_figures("", "1 2 90"));
  for (int i = 0; i < 11; ++i) REQUIRE(box.night().status == 0);
  box.write("src/out", lines_of_figures("", "1 2 117"));
  CHECK(box.night().status == 1);
  CHECK(box.query("SELECT verdict, old_value, new_value FROM nightly_changes") ==
        words{"regressed|90000.0|117000.0"});
  REQUIRE(box.run({"prune", "--keep", "0"}).status == 0);
  box.check_finding(box.run({"diff", "11", "12", "--format", "csv"}), "regressed|1.3", "the 3rd");
  for (const std::string format : {".json", ".csv"}) {
    for (const char* id : {"11", "12"})
      REQUIRE(box.run({"export", id, "-o", id + format}).status == 0);
    box.check_finding(box.run({"diff", "11" + format, "12" + format, "--format", "csv"}),
                      "regressed|1.3", "the 3rd");
  }
}

TEST_CASE("nightly finds a position that worsens by less than the margin each night") {
  printing_repository box("unit: ms", lines_of_figures("", "1 2 100"));
  for (const auto& [last, status] : {std::pair("100", 0), {"104", 0}, {"108", 1}, {"108", 0}}) {
    box.write("src/out", lines_of_figures("", std::string("1 2 ") + last));
    box.commit(last);
    CHECK(box.night().status == status);
  }
  CHECK(box.query("SELECT verdict, old_value, new_value FROM nightly_changes") ==
        words{"regressed|100000.0|108000.0"});
}

TEST_CASE("no change passes a comparison on a guessed direction") {
  printing_repository box("unit: count", "t: 100\n");
  REQUIRE(box.night().status == 0);
  box.write("src/out", "t: 101\n");
  CHECK(box.against().status == 0);
  box.write("src/out", "t: 50\n");
  const std::string advice = "give the metric `better: lower` or `better: higher`";
  box.check_finding(box.against(), "not_compared|0.5", advice);
  CHECK(box.night().status == 1);
  CHECK(box.query("SELECT verdict FROM nightly_changes") == words{"not_compared"});
  CHECK_THAT(box.query("SELECT note FROM nightly_changes").at(0), has_text(advice));
  box.check_finding(box.run({"diff", "1", "latest", "--format", "csv"}), "not_compared|0.5",
                    advice);

  // The working tree's word is enough.
  box.declare("better: higher");
  box.check_finding(box.against(), "regressed|0.5", "widgets");
  box.declare("better: lower");
  CHECK(box.against().status == 0);
  box.declare("unit: count");
  box.commit("Halve");
  CHECK(box.run({"bisect", "src/e.yaml", "--good", "HEAD^", "--target", "cpu"}).status == 1);
}

TEST_CASE("tune seeks no guessed direction, and names a position that its winner makes worse") {
  sandbox box;
  box.write("1.txt", lines_of_figures("", "5 5 20"));
  box.write("2.txt", lines_of_figures("", "4 4 40"));
  const auto tune = [&](const std::string& goal) {
    box.write("e.yaml",
              program_experiment("files: [1.txt, 2.txt], run: [cat, '{x}.txt'], "
                                 "parameters: {x: 1}, metrics: {widgets: {pattern: 't: (\\d+)'}}",
                                 "x: [1, 2]", "rounds: 3") +
                  "tune: {over: x" + goal + "}\n");
    return box.run({"tune", "e.yaml", "--target", "cpu"});
  };
  CHECK_THAT(tune("").err, has_text("write `minimise: widgets` or `maximise: widgets`"));
  REQUIRE(tune(", minimise: widgets").status == 0);
  CHECK_THAT(box.query("SELECT note FROM winners").at(0),
             has_text("the 3rd of its 3 figures is worse than with the default values"));
}

TEST_CASE("no printed value is left out without an error") {
  sandbox box;
  const auto outcome = [&](const std::string& script, const std::string& pattern,
                           const std::string& measure = "rounds: 1") {
    box.write_script("app", script);
    box.sweep(program_experiment(
        fmt::format("files: app, run: ./app, metrics: {{t: {{pattern: '{}', parts: false}}}}",
                    pattern),
        "", measure));
    return box.query("SELECT coalesce(detail, samples) FROM latest WHERE metric = 't'").at(0);
  };
  CHECK(outcome("yes t=1 | head -100000", "t=(.)") == "100000");
  CHECK_THAT(outcome("yes t=1 | head -100001", "t=(.)"), has_text("more than 100000 values"));
  CHECK(outcome("yes t=1 | head -60000", "t=(.)", "rounds: 1, min_samples: 5") == "120000");

  const auto long_line = [](const std::string& bytes) {
    return "echo begin t=1; printf begin; head -c " + bytes +
           " /dev/zero | tr '\\0' x; echo ' t=2'";
  };
  CHECK(outcome(long_line("200K"), "begin.* t=(.)") == "2");
  CHECK_THAT(outcome(long_line("2M"), "begin.* t=(.)"), has_text("a line of over 1 MiB"));
  CHECK(outcome(long_line("2M"), " t=(.)") == "2");
}

}  // namespace
}  // namespace gpusweep::test
