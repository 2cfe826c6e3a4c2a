#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/manual.hpp"
#include "support/repository.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("both packages hold a gpusweep that runs from anywhere, for a user who isn't root") {
  sandbox box;
  const finished packed =
      box.shell(fmt::format("cpack --config '{}/CPackConfig.cmake' -B . && dpkg -x gpusweep_*.deb "
                            "deb && mv deb/usr from_deb && "
                            "mkdir from_tar && tar xf gpusweep-*.tar.gz -C from_tar "
                            "--strip-components 1 && dpkg -f gpusweep_*.deb Depends",
                            build_directory().string()));
  CAPTURE(packed.err);
  REQUIRE(packed.status == 0);
  CHECK_THAT(packed.out, has_text("libc6"));
  fs::remove(box.path("gpusweep.yaml"));

  for (const std::string prefix : {"from_deb", "from_tar"}) {
    const finished ran = box.shell_as_user(
        fmt::format("mkdir {0}.home && cd {0}.home && PATH=\"$PWD/../{0}/bin:$PATH\" && gpusweep "
                    "run quickstart --target cpu --rounds 1 && "
                    "gpusweep plan memory-modes && gpusweep sql --saved failed_cells && gpusweep "
                    "deploy --sources sources",
                    prefix));
    CAPTURE(ran.err);
    CHECK(ran.status == 0);
    CHECK(box.query("SELECT count(*) FROM cells WHERE status = 'ok'",
                    prefix + ".home/gpusweep.db") == words{"4"});
    for (const char* file :
         {"share/doc/gpusweep/LICENSE", "share/gpusweep/schema/experiment.schema.json",
          "share/gpusweep/queries/movers.sql", "share/bash-completion/completions/gpusweep",
          "share/zsh/vendor-completions/_gpusweep"}) {
      CHECK(!read(box.path(prefix) / file).empty());
    }
  }
}

TEST_CASE("an installed gpusweep measures, bisects and tunes a program") {
  repository box;
  const std::string slow = box.slow_down("slow", 1.5);
  box.tinker(2);
  REQUIRE(box.shell(fmt::format("cmake --install '{}' --prefix first && mv first moved",
                                build_directory().string()))
              .status == 0);
  const auto installed = [&](const std::string& arguments) {
    return box.shell("moved/bin/gpusweep " + arguments + " app.yaml --target cpu");
  };
  CHECK(installed("run").status == 0);
  CHECK(box.number("SELECT value FROM latest WHERE metric = 'latency'") == Approx(150'000));
  const finished found = installed("bisect --format csv --good " + box.first + " --bad main");
  CHECK(box.columns(found, "SELECT [commit] FROM t WHERE first_bad = 'true'") == words{slow});
  box.describe("n: [3, 2, 4]");
  box.write("app.yaml", read(box.path("app.yaml")) + "tune: {over: n, minimise: latency}\n");
  CHECK(installed("tune").status == 0);
  CHECK(box.query("SELECT cell FROM winners") == words{"n=2"});
}

// The build itself is that of `deploy`, which has its own tests, so a script stands in for it.
TEST_CASE("a package without GPU code builds that once, when a GPU target first needs it") {
  const fs::path library = build_directory() / "lib/gpusweep";
  SKIP_UNLESS(fs::exists(library / "plugins/throughput/cuda.so"), "built without CUDA");
  sandbox box;
  box.env["BUILT"] = build_directory();
  REQUIRE(box.shell(R"(cmake --install "$BUILT" --prefix p && rm p/lib/gpusweep/plugins/*/cuda.so)")
              .status == 0);
  const auto run_on = [&](const std::string& target) {
    return box.shell("p/bin/gpusweep run quickstart --rounds 1 --target " + target);
  };
  box.write("p/lib/gpusweep/deploy/on_first_use", "");
  const std::string script = "p/lib/gpusweep/deploy/core/build/install.sh";
  box.write(script, "echo nvcc is missing; exit 1");
  CHECK(run_on("cpu").status == 0);
  const finished failed = run_on("local");
  CHECK(failed.status == 3);
  CHECK_THAT(failed.err, has_text("holds no GPU code") && has_text("nvcc is missing"));

  box.write(script,
            R"(echo >>builds; mkdir -p "$1/lib"; cp -r "$BUILT/lib/gpusweep/plugins" "$1/lib")");
  for (const bool is_first : {true, false}) {
    const finished ran = run_on("local");
    CAPTURE(ran.err);
    CHECK((ran.err.find("holds no GPU code") != std::string::npos) == is_first);
    // Only the plugin can say that there is none.
    CHECK((ran.status == 0 || ran.err.find("no GPU: ") != std::string::npos));
    CHECK(read(box.path("builds")) == "\n");
  }
  box.env["CUDAARCHS"] = "87";
  run_on("local");
  CHECK(read(box.path("builds")) == "\n\n");
}

TEST_CASE("a file goes before a study of its name, and a misspelt study is named") {
  sandbox box;
  CHECK_THAT(box.run({"plan", "memory-mode"}).err, has_text(R"(did you mean "memory-modes"?)"));
  box.write("memory-modes", "matrix: {kernel: copy}");
  CHECK_THAT(box.run({"plan", "memory-modes"}).out, has_text("1 cell of throughput"));
}

TEST_CASE("the shells complete commands, options and studies") {
  sandbox box;
  box.write("bash.sh", box.run({"completion", "bash"}).out + R"(
COMP_WORDS=(gpusweep "$@") COMP_CWORD=$#; _gpusweep; echo "${COMPREPLY[*]}")");
  CHECK(box.shell("bash bash.sh exp").out == "explain export\n");
  CHECK(box.shell("bash bash.sh run --r").out == "--rounds --resume\n");
  CHECK(box.shell("bash bash.sh run mem").out == "memory-modes\n");
  CHECK(box.shell("bash bash.sh show --format j").out == "json\n");

  box.write("_gpusweep", box.run({"completion", "zsh"}).out);
  box.write(
      "zsh.sh",
      "_arguments() { print -rl -- $@ }; words=(gpusweep report -) CURRENT=3; source ./_gpusweep");
  CHECK_THAT(box.shell("zsh -f zsh.sh").out,
             has_text(R"(--nights[How far back the history goes (default\: 90)]:N:)"));
}

TEST_CASE("the manual's commands have the options that it shows, and its SQL runs") {
  sandbox box;
  int commands = 0;
  for (const std::string& line : split(join(examples_in_manual("sh"), ""), '\n')) {
    if (!line.starts_with("gpusweep ")) continue;
    const words parts = split(line.substr(0, line.find(" #")), ' ');
    const finished help = box.run({parts.at(1), "--help"});
    CAPTURE(line);
    CHECK_THAT(help.out, has_text("Usage: gpusweep " + parts.at(1)));
    for (const std::string& each : parts)
      CHECK((!each.starts_with('-') || help.out.find(each) != std::string::npos));
    ++commands;
  }
  CHECK(commands >= 10);
  REQUIRE(box.run({"import", source_directory() / "db/recorded/h200.json"}).status == 0);
  for (const std::string& query : examples_in_manual("sql"))
    CHECK(box.run({"sql", query}).status == 0);
  for (const std::string& csv : examples_in_manual("csv")) CHECK(box.import(csv).status == 0);
}

TEST_CASE("the quickstart says what to do on a system as old as JetPack 5") {
  sandbox box;
  box.write_script("old-g++", "echo 9");
  box.env["CXX"] = box.path("old-g++");
  box.env["S"] = source_directory();
  const finished refused = box.shell("\"$S/scripts/quickstart\"");
  CHECK(refused.status == 3);
  CHECK_THAT(refused.err, has_text("has g++ 9") && has_text("gpusweep deploy board"));
}

}  // namespace
}  // namespace gpusweep::test
