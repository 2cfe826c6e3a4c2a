// Edits of an experiment's file, or of its program's output, that could hide a slowdown.
#include "support/project.hpp"

namespace gpusweep::test {
namespace {

// The program prints K times its argument, if that is over 1.
std::string scaled(const std::string& axis, const std::string& parameters, int factor,
                   const std::string& matrix) {
  return program_experiment(
      fmt::format("files: src, run: [sh, src/app, '{{{}}}'], env: {{K: {}}}, parameters: {}, "
                  "metrics: {{t: {{pattern: 't=(\\d+)', unit: ms}}}}",
                  axis, factor, parameters),
      matrix, "rounds: 3");
}

void begin_with(evolving_project& box, const std::string& yaml) {
  box.write("src/app", "echo t=$(($1 * ($1 > 1 ? K : 100)))\n");
  box.write("app.yaml", yaml);
  box.first = box.commit("Begin again");
  REQUIRE(box.run({"nightly"}).status == 0);
}

void check_all_find(evolving_project& box, const std::string& change) {
  const finished done = box.against("HEAD");
  CHECK(done.status == 1);
  CHECK_THAT(done.out, has_text("1 cell regressed") && has_text(change));
  const std::string slow = box.commit("Edit the file");
  CHECK(box.first_bad(box.bisect({"--format", "csv"})) == words{slow});
  CHECK(box.run({"nightly"}).status == 1);
  CHECK(box.query("SELECT verdict, first_bad_commit FROM nightly_changes") ==
        words{"regressed|" + slow});
}

TEST_CASE("a parameter's new default is held against its old one") {
  evolving_project box;
  begin_with(box, scaled("n", "{n: 2}", 100, ""));
  box.write("app.yaml", scaled("n", "{n: 4}", 100, ""));
  check_all_find(box, "2.00x");
}

TEST_CASE("a renamed parameter is followed by its values") {
  evolving_project box;
  begin_with(box, scaled("n", "n", 100, "n: [1, 3]"));
  box.write("app.yaml", scaled("size", "size", 500, "size: [1, 3]"));
  check_all_find(box, "5.00x");
}

TEST_CASE("cells that move to a second file keep their past") {
  evolving_project box;
  begin_with(box, scaled("n", "n", 100, "n: [1, 3]"));
  box.write("app.yaml", scaled("n", "n", 100, "n: 1"));
  box.write("large.yaml", scaled("n", "n", 500, "n: 3"));
  check_all_find(box, "5.00x");
}

TEST_CASE("bisect follows an experiment that is renamed and then renamed back") {
  evolving_project box;
  box.reshape("name");
  box.commit("Rename it");
  box.name = "app";
  box.make_slower("source");
  const std::string slow = box.commit("Rename it back");
  CHECK(box.first_bad(box.bisect({"--format", "csv"})) == words{slow});
}

TEST_CASE("a row that stops giving a figure doesn't pass, nor does a row that never was") {
  evolving_project box;
  box.write("src/out", "copy: 9\nscan: 70\n");
  box.write("app.yaml",
            program_experiment("files: src, run: [cat, src/out], metrics: {t: {pattern: "
                               "'(?<part>\\w+): (?<value>\\d+)', unit: ms}}",
                               "", "rounds: 3"));
  box.first = box.commit("Print a table");
  REQUIRE(box.run({"nightly"}).status == 0);
  box.write("src/out", "copy: 9\nscan: FAILED\n");
  CHECK(box.against("HEAD").out.starts_with("Not all was compared"));
  CHECK(box.against("HEAD", {"--allow-one-sided"}).status == 0);
  box.commit("Break a row");
  CHECK(box.bisect().status == 1);
  CHECK(box.bisect({"--metric", "t:sacn"}).status == 2);
  CHECK(box.run({"nightly"}).status == 1);
  CHECK(box.query("SELECT metric, verdict FROM nightly_changes") == words{"t:scan|not_compared"});
  CHECK(box.run({"nightly"}).status == 0);
}

TEST_CASE("a target's env that points into the repository leaves a changed cell not compared") {
  evolving_project box;
  box.configure(
      fmt::format("experiments: [.]\ntargets: {{bench: {{backend: cpu, env: {{LIB: {}}}}}}}",
                  json_quote(box.path("src").string())));
  box.tinker(1);
  CHECK(box.against("HEAD~1").out.starts_with("Not all was compared"));
}

}  // namespace
}  // namespace gpusweep::test
