// Programs that are slow only now and then, by scripted figures.
#include "support/repository.hpp"

namespace gpusweep::test {
namespace {

// Its program can be slow in every fourth execution, but in none of its first six.
struct fitful_repository : repository {
  fitful_repository() {
    configure("experiments: [app.yaml]\ntargets: {bench: {backend: cpu}}\n");
    write("src/app",
          fmt::format(R"sh(turns='{}'$(cat src/slow); echo >>"$turns"; n=$(wc -l <"$turns")
[ $n -gt 6 ] && [ $((n % 4)) = 0 ] && echo t=$(cat src/slow) || echo t=100)sh",
                      path("turns").string()));
    write("src/slow", "100\n");
    describe("n: 1", "rounds: 10");
    first = commit("Be steady");
  }

  std::string turn_fitful() {
    write("src/slow", "400\n");
    return commit("Be slow now and then");
  }
};

TEST_CASE("a comparison finds slow executions that the first five rounds miss") {
  fitful_repository box;
  box.turn_fitful();
  const finished done = box.run({"run", "--against", box.first, "--target", "bench"});
  CHECK(done.status == 1);
  CHECK_THAT(done.out, has_text("regressed") && has_text("its slow rounds"));
}

TEST_CASE("a rare slow execution gets further rounds, and doesn't pass without them") {
  fitful_repository box;
  box.write("src/app", replace_all(read(box.path("src/app")), "n % 4", "n % 10"));
  const std::string base = box.commit("Have a slow turn less often");
  box.write("src/slow", "10000\n");
  const finished cut = box.run({"run", "--against", base, "--target", "bench", "--rounds", "30"});
  CHECK(cut.status == 1);
  CHECK_THAT(cut.out,
             has_text("not_compared") && has_text("3 of 30") && has_text("several times worse"));
  const finished done = box.run({"run", "--against", base, "--target", "bench"});
  CHECK(done.status == 1);
  CHECK_THAT(done.out, has_text("regressed") && has_text("10 of 100 and were 0 of 100"));
}

TEST_CASE("nightly reports slow executions once, with their commit, however short its history") {
  fitful_repository box;
  const int nights = GENERATE(1, 5);
  for (int night = 0; night < nights; ++night) REQUIRE(box.run({"nightly"}).status == 0);
  const std::string bad = box.turn_fitful();
  const finished done = box.run({"nightly"});
  CHECK(done.status == 1);
  CHECK_THAT(done.out, has_text("its slow rounds, which are 1 of 10"));
  CHECK_THAT(done.out, has_text(nights == 1 ? "the two commits does" : "confirms it"));
  CHECK(box.run({"nightly"}).status == 0);
  CHECK(box.query("SELECT verdict, cause, first_bad_commit FROM nightly_changes "
                  "WHERE verdict != 'unconfirmed'") == words{"regressed|code|" + bad});
}

TEST_CASE("a round's median hides no slow wall time, also after pruning") {
  sandbox box;
  std::string csv = "run,started_at,experiment,target,round,metric,unit,value\n";
  for (const int day : {1, 2}) {
    for (int i = 0; i < 40; ++i)
      csv += fmt::format("r{0},2020-01-0{0},app,board,{1},wall_time,ms,{2}\n", day, (i / 4) + 1,
                         day == 2 && i % 4 == 0 ? 40 : 10);
  }
  REQUIRE(box.import(csv).status == 0);
  const finished done = box.run({"diff", "1", "2"});
  CHECK(done.status == 1);
  CHECK_THAT(done.out, has_text("its slow executions, which are 10 of 40 and were 0 of 40") &&
                           has_text("17.5 ms"));
  REQUIRE(box.run({"prune", "--keep", "0"}).status == 0);
  CHECK(box.run({"diff", "1", "2"}).out == done.out);
}

}  // namespace
}  // namespace gpusweep::test
