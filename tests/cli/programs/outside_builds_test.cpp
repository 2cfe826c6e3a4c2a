// Builds that write outside their private copies.
#include "support/repository.hpp"

namespace gpusweep::test {
namespace {

// Its build is given the cell's n, and both scripts have a directory of their own as $OUT.
struct installing_project : repository {
  installing_project(const std::string& build, const std::string& program) {
    env["OUT"] = fs::canonical(outside.path());
    write("src/build", "echo >>\"$OUT/builds\"\nt=$(($1 * $(cat src/base.cost)))\n" + build + '\n');
    write("src/app", program + '\n');
    write("app.yaml",
          program_experiment("files: src, build: [sh, -e, src/build, '{n}'], run: [sh, src/app], "
                             "parameters: {n: 1}, metrics: {t: {pattern: 't=(\\d+)'}}",
                             "", "rounds: 2, min_samples: 1"));
    commit("Install");
  }

  // The least and the greatest figure of each cell.
  words figures_for(const std::string& values, const std::string& target = "cpu") {
    const finished done = run({"run", "app.yaml", "--target", target, "--set", "n=" + values});
    INFO(done.out + done.err);
    CHECK(done.status == 0);
    return query(
        "SELECT CAST(min(value) AS INTEGER), CAST(max(value) AS INTEGER) FROM rounds "
        "WHERE metric = 't' GROUP BY cell ORDER BY 1");
  }

  [[nodiscard]] std::size_t builds() const { return read(outside.path("builds")).size(); }

  temporary_directory outside;
};

TEST_CASE("each cell runs its own product, wherever its build has put it") {
  const auto [build, program] = GENERATE(table<std::string, std::string>(
      {{R"(echo t=$t >"$OUT/app")", R"(cat "$OUT/app")"},
       {R"(echo t=$t >app; mv app "$OUT/$$"; mv "$OUT/$$" "$OUT/app")", R"(cat "$OUT/app")"},
       {R"(mkdir "$OUT/$$"; echo t=$t >app; ln -sfn "$PWD" "$OUT/now")",
        R"(cd "$OUT/now"; cat app)"},
       {R"(echo t=$t >app; [ -e "$OUT/app" ] && [ ! src/app -nt "$OUT/app" ] || cp app "$OUT")",
        R"(cat "$OUT/app")"},
       {R"(echo t=$t >"$OUT/app"; sleep 0.3; cp "$OUT/app" .)", "cat app"},
       {R"(echo t=$t >"$OUT/app")",
        R"(grep -q 'TracerPid:.0' /proc/self/status && cat "$OUT/app")"},
       {R"(grep -q 'TracerPid:.0' /proc/self/status || { echo ptrace; exit 1; }; echo t=$t >"$OUT/app")",
        R"(cat "$OUT/app")"}}));
  CAPTURE(build, program);
  installing_project box(build, program);
  CHECK(box.figures_for("1,2") == words{"100|100", "200|200"});
}

TEST_CASE("each side of a comparison runs its own product") {
  installing_project box(R"(echo t=$t >"$OUT/app")", R"(cat "$OUT/app")");
  box.write("src/base.cost", "500\n");
  const finished done =
      box.run({"run", "app.yaml", "--against", "HEAD", "--target", "cpu", "--format", "csv"});
  CHECK(done.status == 1);
  CHECK(box.columns(done, "SELECT verdict, round(ratio, 3) FROM t WHERE decides = 'true'") ==
        words{"regressed|5.0"});
}

TEST_CASE("a program that `run` makes outside its copy is not compared") {
  installing_project box(
      "",
      R"([ "$OUT/app" -nt src/app ] || { echo echo t=$(cat src/base.cost) >"$OUT/app"; chmod +x "$OUT/app"; }; "$OUT/app")");
  box.write("src/base.cost", "500\n");
  const finished done = box.run({"run", "app.yaml", "--against", "HEAD", "--target", "cpu"});
  CHECK(done.status == 1);
  CHECK_THAT(done.out, has_text("1 cell not compared") && has_text("`run` makes outside"));
}

TEST_CASE("caches, logs and temporary files cause no further build") {
  installing_project box(
      R"(mkdir -p "$CCACHE_DIR"; echo $t >"$CCACHE_DIR/stats"; echo t=$t >"$OUT/$$"; mv "$OUT/$$" app)",
      R"(echo >>"$OUT/runs"; cat app)");
  box.env["CCACHE_DIR"] = box.env["OUT"] + "/objects";
  CHECK(box.figures_for("1,2") == words{"100|100", "200|200"});
  CHECK(box.builds() == 2);
}

TEST_CASE("a file that builds write and no program reads isn't built again in each round") {
  installing_project box(R"(echo $t >"$OUT/last"; echo t=$t >app)", "cat app");
  box.write("app.yaml", replace_all(read(box.path("app.yaml")), "rounds: 2", "rounds: 6"));
  CHECK(box.figures_for("1,2") == words{"100|100", "200|200"});
  CHECK(box.builds() <= 4);
}

TEST_CASE("a single build is made once, and its program isn't observed") {
  installing_project box(
      R"(echo t=$t >"$OUT/app")",
      R"(grep -q 'TracerPid:.0' /proc/self/status || echo >>"$OUT/builds"; cat "$OUT/app")");
  CHECK(box.figures_for("3") == words{"300|300"});
  CHECK(box.builds() == 1);
}

}  // namespace
}  // namespace gpusweep::test
