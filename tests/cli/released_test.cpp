// What programs that were written against release 0.1.0 rely on.
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("commands print what the release printed") {
  sandbox box;
  fs::create_directory_symlink(source_directory(), box.path("source"));
  box.env["PATH"].insert(0, build_directory().string() + ':');
  const std::string transcript = read(source_directory() / "tests/data/released/transcript.txt");
  const words steps = split(replace_all("\n" + transcript, "\n$ ", "\n\f"), '\f');
  REQUIRE(steps.size() > 20);
  for (const std::string& step : std::span(steps).subspan(1)) {
    const std::string command = step.substr(0, step.find('\n'));
    CHECK(command + "\n" + box.shell(command).out == step);
  }
}

TEST_CASE("a plugin's own trace() still runs, and a fact marks it unverified") {
  sandbox box;
  CHECK_THAT(box.sweep("plugin: released\nmatrix: {}\nmeasure: {rounds: 2}").status == 0
                 ? box.run({"show"}).out
                 : "",
             has_text("unverified"));
  CHECK(box.query("SELECT metric, value FROM results ORDER BY 1") ==
        words{"own_trace|2.0", "reading|1.0"});
  CHECK(box.query("SELECT verified FROM _attempt") == words{"0"});
}

}  // namespace
}  // namespace gpusweep::test
